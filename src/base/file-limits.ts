/** Listed for users in docs/configuration.md. */
export const fileLimits = {
  fileBytes: 8 * 1024 * 1024,
  yamlTokens: 2_000_000,
  nesting: 100,
  aliases: 10_000,
} as const;
