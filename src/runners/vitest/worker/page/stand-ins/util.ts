// Stands in for `node:util`. A page cannot tell a proxy from its target.

export const types = {
  isProxy: (): boolean => false,
  isMap: (value: object): boolean => value instanceof Map,
  isSet: (value: object): boolean => value instanceof Set,
  isArrayBufferView: (value: object): boolean => ArrayBuffer.isView(value),
  isModuleNamespaceObject: (value: object): boolean =>
    Object.getOwnPropertyDescriptor(value, Symbol.toStringTag)?.value === 'Module',
};
