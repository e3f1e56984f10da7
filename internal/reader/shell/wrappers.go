package shell

import (
	"regexp"
	"slices"
	"strings"

	"seamlint/internal/handoff/flow"

	"mvdan.cc/sh/v3/syntax"

	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

// wrapping describes a program that runs the rest of its command line.
type wrapping struct {
	verbs  string // the subcommands that do so, when it has subcommands
	valued string // its flags that take a value
	skips  int    // its own operands
	dashes bool   // the command follows "--", when that is there
	chdir  string // its flags that change directory
}

const uvFlags = "--with --with-requirements --with-editable --from --python -p --project --directory --group --extra " +
	"--env-file --package --index"

const wslFlags = "-d --distribution -u --user --cd --shell-type"

var wrappings = map[string]wrapping{
	"env":        {valued: "-u --unset -C --chdir", chdir: "-C --chdir"},
	"sudo":       {valued: "-u --user -g --group -p --prompt -h -C -D --chdir -R -T -U", chdir: "-D --chdir"},
	"doas":       {valued: "-u -C"},
	"time":       {valued: "-f --format -o --output"},
	"timeout":    {valued: "-s --signal -k --kill-after", skips: 1},
	"gtimeout":   {valued: "-s --signal -k --kill-after", skips: 1},
	"wsl":        {valued: wslFlags, chdir: "--cd"},
	"wsl.exe":    {valued: wslFlags, chdir: "--cd"},
	"nohup":      {},
	"setsid":     {},
	"tini":       {},
	"dumb-init":  {},
	"eatmydata":  {},
	"unbuffer":   {},
	"chronic":    {},
	"caffeinate": {valued: "-t -w"},
	"nice":       {valued: "-n --adjustment"},
	"ionice":     {valued: "-c -n"},
	"stdbuf":     {valued: "-i -o -e"},
	"flock":      {valued: "-w --timeout -E", skips: 1},
	"sshpass":    {valued: "-p -f -d -P"},
	"ssh-agent":  {valued: "-a -E -P -t"},
	"uv":         {verbs: "run", valued: uvFlags, chdir: "--directory"},
	"uvx":        {valued: uvFlags, chdir: "--directory"},
	"poetry":     {verbs: "run", valued: "-C --directory -P --project", chdir: "-C --directory"},
	"npx":        {valued: "-p --package"},
	"pipenv":     {verbs: "run"},
	"pdm":        {verbs: "run", valued: "-p --project"},
	"rye":        {verbs: "run"},
	"pipx":       {verbs: "run", valued: "--spec --python --pip-args --index-url"},
	"conda":      {verbs: "run", valued: "-n --name -p --prefix --cwd", chdir: "--cwd"},
	"bundle":     {verbs: "exec"},
	"asdf":       {verbs: "exec"},
	"aws-vault":  {verbs: "exec", valued: "-d --duration --region --prompt --backend", skips: 1, dashes: true},
	"chamber":    {verbs: "exec", skips: 1, dashes: true},
	"doppler":    {verbs: "run", valued: "-p --project -c --config -t --token --command", dashes: true},
	"op":         {verbs: "run", valued: "--env-file --account", dashes: true},
	"infisical":  {verbs: "run", valued: "--env --path --projectId --command", dashes: true},
	"dotenv":     {valued: "-e -f", dashes: true},
	"direnv":     {verbs: "exec", skips: 1},
	"mise":       {verbs: "exec x", valued: "-C --cd -E --env --command", dashes: true, chdir: "-C --cd"},
	"sops":       {verbs: "exec-env", valued: "--user", skips: 1},
}

var retryName = lazyre.New(`^(\w+[_-])?(retry|retries|backoff)([_-]\w+)?$`)

// wrapper runs the command inside one that only wraps it.
func (sh *shell) wrapper(c call) (result status, wraps bool) {
	switch {
	case c.name == "xargs":
		return sh.xargs(c), true
	case c.name == "docker" || c.name == "podman":
		return sh.container(c)
	case (strings.Contains(c.name, "retr") || strings.Contains(c.name, "backoff")) && retryName.MatchString(c.name):
		return sh.retry(c), true
	}
	w, wraps := wrappings[c.name]
	if !wraps {
		return result, false
	}
	o, wraps := w.unwrap(c.args)
	if !wraps {
		return result, false
	}
	return sh.inProcess(c.at, func(sub *shell) status {
		for _, dir := range o.all(strings.Fields(w.chdir)...) {
			sub.enter(dir)
		}
		if c.name == "sudo" && o.has("-i", "--login") {
			sub.dir = "" // the other user's home
		}
		if c.name == "sops" || o.has("--command") {
			return sub.runText(o.get("--command").Or(o.operand(0)), sub.child(c.word, nil), false, c.at)
		}
		return sub.program(sub.wrapperEnv(c, o), c.at)
	}), true
}

func (sh *shell) inProcess(at source.Span, work func(*shell) status) status {
	return sh.deeper("", at, func() status { return sh.subshell(at, work) })
}

// unwrap returns the wrapper's flags, with the wrapped command as the operands.
func (w wrapping) unwrap(args []value.Value) (o options, ok bool) {
	o = leadingOptions(args, w.valued)
	if w.verbs != "" {
		if !listed(w.verbs, o.operand(0).KnownText()) {
			return o, false
		}
		o.operands, _ = o.takeFlags(o.operands[1:], w.valued)
	}
	o.operands = drop(o.operands, w.skips)
	if i := slices.IndexFunc(args, func(arg value.Value) bool { return arg.KnownText() == "--" }); w.dashes && i >= 0 {
		o.operands = args[i+1:]
	}
	return o, len(o.operands) > 0 || o.has("--command")
}

// wrapperEnv applies what env and sudo do to the environment, and returns the command that is left.
func (sh *shell) wrapperEnv(c call, o options) []value.Value {
	if c.name != "env" && c.name != "sudo" {
		return o.operands
	}
	if c.name == "sudo" {
		sh.override("SUDO_USER", value.NewOpaque("$SUDO_USER", c.at))
	}
	if c.name == "env" && o.has("-i", "--ignore-environment") {
		sh.scope = scope{}
	}
	for _, name := range o.all("-u", "--unset") {
		if c.name == "env" {
			sh.bind(name.KnownText(), variable{unset: true})
		}
	}
	argv := o.operands
	for len(argv) > 0 && sh.exportAssignment(argv[0]) {
		argv = argv[1:]
	}
	return argv
}

func (sh *shell) exportAssignment(word value.Value) bool {
	name, assigned, found := word.Cut("=")
	if found && syntax.ValidName(name.KnownText()) {
		sh.override(name.KnownText(), assigned)
		return true
	}
	return false
}

var duration = lazyre.New(`^[\d.]+[smh]?$`)

// retry runs a helper such as `retry 5 10 ssh ...`, whose definition is not in the repository.
func (sh *shell) retry(c call) status {
	argv := c.args
	for len(argv) > 1 && (!argv[0].IsKnown() || duration.MatchString(argv[0].KnownText()) || strings.HasPrefix(argv[0].KnownText(), "-")) {
		argv = argv[1:]
	}
	return sh.inProcess(c.at, func(sub *shell) status {
		sub.loop = &flow.Loop{At: c.at, Outer: sub.loop, Retries: true}
		if len(argv) == 1 {
			return sub.evaluate(argv[0], c.at)
		}
		return sub.run(argv, c.at)
	})
}

var xargsQuote = lazyre.New(`["']`)

func (sh *shell) xargs(c call) status {
	o := leadingOptions(c.args, "-I -n -P -d -L -s -E -a --max-args --max-procs --delimiter")
	text := sh.replace(sh.stdin.peek().OrOpaque("input", c.at), xargsQuote().Regexp, -1, always(value.Value{}))
	if o.has("-0", "-d", "--delimiter", "-a") {
		text = value.NewDerived("input", c.at, text)
	}
	argv := slices.Clone(o.operands)
	if len(argv) == 0 {
		argv = append(argv, value.NewText("echo", c.at))
	}
	return sh.inProcess(c.at, func(sub *shell) status {
		sub.stdin = &input{rest: value.Literal("")}
		marker := o.get("-I").KnownText()
		if marker == "" {
			return sub.program(append(argv, sub.words(text)...), c.at)
		}
		lines, known := sub.lines(text)
		if !known || len(lines) > maxPasses {
			lines, sub.repeats = []value.Value{value.NewDerived("line", c.at, text)}, true
		}
		sub.loop = &flow.Loop{At: c.at, Outer: sub.loop}
		for _, line := range lines {
			sub.program(sub.fill(argv, marker, line.Trim(blanks)), c.at)
		}
		return expected
	})
}

func (sh *shell) fill(argv []value.Value, marker string, with value.Value) []value.Value {
	filled := slices.Clone(argv)
	for i, arg := range argv {
		if expression := sh.compile(regexp.QuoteMeta(marker), arg); expression != nil {
			filled[i] = sh.replace(arg, expression, -1, always(with))
		}
	}
	return filled
}
