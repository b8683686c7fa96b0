// Turns the valibot shape that reads `redproof.json` into the JSON Schema that the package ships.
import { toJsonSchema } from '@valibot/to-json-schema';

export function jsonSchemaOf(shape) {
  const {
    $schema: _dialect,
    $defs: _unused,
    ...schema
  } = toJsonSchema(shape, {
    typeMode: 'input',
    ignoreActions: ['trim'],
    // The converter sees only one form of a `v.lazy` shape, so `json-shape.ts` lists them all in `forms`.
    overrideSchema: ({ valibotSchema: { forms } }) =>
      forms && (forms.length === 1 ? jsonSchemaOf(forms[0]) : { anyOf: forms.map(jsonSchemaOf) }),
  });
  return schema;
}
