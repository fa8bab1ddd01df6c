export function modelUrls(): string[] {
  const bases = new Set(["https://api.anthropic.com", process.env.ANTHROPIC_BASE_URL || []].flat());
  return [...bases].flatMap((base) => [`${base}/v1/messages`, `${base}/v1/models`]);
}
