export function modelUrls(): string[] {
  const bases = new Set(["https://generativelanguage.googleapis.com", process.env.GOOGLE_GEMINI_BASE_URL || []].flat());
  return [...bases].map((base) => `${base}/v1beta/models/`);
}
