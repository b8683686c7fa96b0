import { printParseErrorCode, type ParseErrorCode } from 'jsonc-parser';

type Words = [cause: string, next: string];

const BAD_ESCAPE: Words = [
  'This text has a backslash that starts no valid escape.',
  'Write a backslash as \\\\, and use / in paths.',
];
const BAD_NUMBER: Words = ['This number is not valid JSON.', 'Write it in plain digits.'];
const OPEN_COMMENT: Words = ['This comment is not closed.', 'End it with */.'];

const WORDS: Record<ReturnType<typeof printParseErrorCode>, Words> = {
  InvalidSymbol: [
    'This is not valid JSON.',
    'Put names and text in straight double quotes, and separate with plain spaces.',
  ],
  InvalidNumberFormat: BAD_NUMBER,
  UnexpectedEndOfNumber: BAD_NUMBER,
  PropertyNameExpected: [
    'A member’s name is expected here.',
    'Write one in double quotes, or remove the extra comma.',
  ],
  ValueExpected: ['A value is expected here.', 'Write one, or close the list or object that is still open.'],
  ColonExpected: ['A colon is expected here.', 'Put one after the member’s name.'],
  CommaExpected: ['A comma is expected before this.', 'Add one, or escape a quote inside text as \\".'],
  CloseBraceExpected: ['An object is not closed.', 'Add the missing }.'],
  CloseBracketExpected: ['A list is not closed.', 'Add the missing ].'],
  EndOfFileExpected: [
    'There is more after the end of the JSON value.',
    'Remove it, or the bracket that closes too early.',
  ],
  InvalidCommentToken: OPEN_COMMENT,
  UnexpectedEndOfComment: OPEN_COMMENT,
  UnexpectedEndOfString: [
    'This text is not closed on its line.',
    'Add the closing quote, and write a line break as \\n.',
  ],
  InvalidUnicode: BAD_ESCAPE,
  InvalidEscapeCharacter: BAD_ESCAPE,
  InvalidCharacter: ['This text holds a control character.', 'Write a tab as \\t and a line break as \\n.'],
  '<unknown ParseErrorCode>': ['This is not valid JSON.', 'Check the syntax here.'],
};

export function syntaxWords(code: ParseErrorCode): Words {
  return WORDS[printParseErrorCode(code)];
}
