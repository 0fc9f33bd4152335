// A provider for VS Code's Language Model API. It answers with the workspace's reply.txt, and
// appends what it is asked to calls.jsonl. With no such file, it never answers.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");

const file = (name) => path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, name);
const model = {
  id: "prover",
  name: "Scripted prover",
  family: "scripted",
  version: "1",
  maxInputTokens: 100000,
  maxOutputTokens: 10000,
  capabilities: {},
  isUserSelectable: true,
};

exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider("scripted", {
    provideLanguageModelChatInformation: () => [model],
    provideTokenCount: async () => 1,
    async provideLanguageModelChatResponse(_model, messages, _options, progress) {
      const texts = messages.map(({ content }) => content.map((part) => part.value).join(""));
      fs.appendFileSync(file("calls.jsonl"), `${JSON.stringify(texts)}\n`);
      if (!fs.existsSync(file("reply.txt"))) {
        await new Promise(() => undefined);
      }
      for (const line of fs.readFileSync(file("reply.txt"), "utf8").split(/(?<=\n)/)) {
        progress.report(new vscode.LanguageModelTextPart(line));
      }
    },
  });
};
