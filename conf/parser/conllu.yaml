# Text that is already parsed, with `# newdoc id` naming each node.
name: conllu
path: ${data.path}
