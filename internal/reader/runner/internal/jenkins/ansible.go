package jenkins

import (
	"unicode"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

var playbookFlags = []engine.Flag{
	{Name: "inventory", Flag: "--inventory"}, {Name: "limit", Flag: "--limit"}, {Name: "module", Flag: "-m"},
	{Name: "moduleArguments", Flag: "-a"},
	{Name: "tags", Flag: "--tags"}, {Name: "skippedTags", Flag: "--skip-tags"}, {Name: "startAtTask", Flag: "--start-at-task"},
	{Name: "forks", Flag: "--forks"}, {Name: "becomeUser", Flag: "--become-user"}, {Name: "sudoUser", Flag: "--become-user"},
	{Name: "become", Flag: "--become", Switch: true}, {Name: "sudo", Flag: "--become", Switch: true},
	{Name: "checkMode", Flag: "--check", Switch: true},
}

// runAnsible turns a step of the Ansible plugin into the command that it runs.
func (f frame) runAnsible(program string, args engine.Vars) {
	step := f.external()
	if prefix := f.agentWorkspace(args["playbook"]); prefix != "" {
		for _, name := range []string{"playbook", "inventory"} {
			if text := lex.Of(args[name]); text.HasPrefix(prefix) {
				args[name] = value.Concat(text.Span(), f.workspace.Value(), text.From(len(prefix)-1).Value())
			}
		}
	}
	if content := args["inventoryContent"]; content.IsSet() {
		args["inventory"] = f.run.TempFile("/tmp/jenkins-inventory.ini", content)
	}
	words := append([]value.Value{args["playbook"].OrOpaque("playbook", step.At)}, args.Flags(playbookFlags)...)
	if id := args["credentialsId"]; engine.IsEmpty(id) != value.Yes {
		words = append(words, value.Literal("--private-key"), value.NewOpaque("the credential's key", id.Span()),
			value.Literal("--user"), value.NewOpaque("the credential's user", id.Span()))
	}
	if id := args["vaultCredentialsId"]; engine.IsEmpty(id) != value.Yes {
		words = append(words, value.Literal("--vault-password-file"), value.NewOpaque("the vault's credential", id.Span()))
	}
	words = append(words, extraVars(args["extraVars"])...)
	words = append(words, splitQuoted(args["extras"])...)
	if checking := hostKeyChecking(args); checking.IsSet() {
		step.Env = engine.Vars{"ANSIBLE_HOST_KEY_CHECKING": checking}.Over(step.Env)
	}
	f.run.Program(step, program, words...)
}

var workspacePrefix = lazyre.New(`^/.*/workspace/[^/]+/`)

// agentWorkspace returns the start of a path that spells out where the agent keeps this repository, or "".
func (f frame) agentWorkspace(name value.Value) string {
	prefix := workspacePrefix.FindString(name.KnownText())
	if f.run.Find(f.workspace, name.KnownText()[len(prefix):]) == nil {
		return ""
	}
	return prefix
}

// hostKeyChecking reads disableHostKeyChecking. The step also takes hostKeyChecking, and ignores it.
func hostKeyChecking(args engine.Vars) value.Value {
	switch disabled := args["disableHostKeyChecking"]; {
	case disabled.Truth() == value.Yes:
		return value.NewText("False", disabled.Span())
	case disabled.IsSet() && disabled.Truth() == value.Maybe:
		return value.NewOpaque("the step's setting", disabled.Span())
	}
	return value.Value{}
}

func extraVars(vars value.Value) []value.Value {
	if vars.Kind() == value.Unknown {
		return []value.Value{value.Literal("--extra-vars"), vars}
	}
	var words []value.Value
	for _, entry := range vars.Entries() {
		assignment := value.Concat(entry.At, entry.Name(), value.Literal("="), entry.Value.Get("value").Or(entry.Value))
		words = append(words, value.Literal("--extra-vars"), assignment)
	}
	return words
}

// splitQuoted cuts text at the blanks outside quotes, and drops the quotes.
func splitQuoted(v value.Value) []value.Value {
	text := lex.Of(v)
	var words, parts []value.Value
	var quote byte
	start := 0
	for i, c := range []byte(text.String() + " ") {
		isBlank := quote == 0 && unicode.IsSpace(rune(c)) && c < unicode.MaxASCII || i == text.Len()
		switch {
		case isBlank:
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			continue
		}
		if start < i {
			parts = append(parts, text.Sub(start, i).Value())
		}
		if start = i + 1; isBlank && len(parts) > 0 {
			words, parts = append(words, value.Concat(parts[0].Span(), parts...)), nil
		}
	}
	return words
}
