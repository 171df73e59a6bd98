schema: examples/schema.graphql
documents: examples/src/*/*.tsx
generates:
  examples/src/generated/:
    preset: client
    presetConfig:
      fragmentMasking: false
    config:
      useTypeImports: true
      enumsAsTypes: true
      strictScalars: true
      scalars:
        BigInt: { input: string | number, output: string }
        Base64: string
        DateTime: string
        Time: string | number
        JSON: unknown
        CellValue: string | number | boolean
