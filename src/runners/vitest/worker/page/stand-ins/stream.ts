// Stands in for `node:stream`, of which a page has no instance.

export class Stream {}
