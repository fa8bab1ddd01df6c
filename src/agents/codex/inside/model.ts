export function modelUrls(): string[] {
  const bases = ["https://api.openai.com/v1", "https://chatgpt.com/backend-api/codex"];
  return bases.flatMap((base) => [`${base}/responses`, `${base}/models`]);
}
