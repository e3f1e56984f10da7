// Package mise reads the tasks of mise.
package mise

import (
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/flow"
	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/reader/shell"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/value"
)

var (
	fileNames = []string{"mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"}
	// taskFolders hold scripts that are tasks by their names.
	taskFolders = []string{"mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"}
)

// config is one configuration file.
type config struct {
	root  value.Path
	tree  value.Value
	tasks map[string]value.Entry // by name and by alias
	err   *source.Error
}

type reader struct {
	configs memo.Map[*source.File, *config]
}

// New returns the format, and has host follow calls of `mise run`.
func New(host *engine.Host) engine.Format {
	r := &reader{}
	host.Handle("mise", r.command)
	return engine.Format{Kind: flow.Task, Matches: func(name string) bool { return rootOf(name) != "" }, Filter: host.Tools, Starts: r.starts}
}

// rootOf returns the folder that a file configures, or "" when it is none of mise's.
func rootOf(name string) value.Path {
	if path.Ext(name) != ".toml" {
		return ""
	}
	for _, known := range slices.Backward(fileNames) {
		if dir, found := strings.CutSuffix("/"+name, "/"+known); found {
			return value.RepoRoot.Join("." + dir)
		}
	}
	return ""
}

func (r *reader) config(file *source.File) *config {
	return r.configs.Get(file, func() *config {
		c := &config{root: rootOf(file.Path), tasks: map[string]value.Entry{}}
		c.tree, c.err = parseTOML(file)
		for _, task := range c.tree.Get("tasks").Entries() {
			c.tasks[task.Key] = task
			for _, alias := range task.Value.Get("alias").Each() {
				c.tasks[alias.KnownText()] = task
			}
		}
		return c
	})
}

func commandsOf(body value.Value) []value.Value {
	if body.Kind() != value.Map {
		return body.Each()
	}
	return body.Get("run").Or(body.Get("file")).Each()
}

// uses returns the tasks that one depends on or calls.
func (c *config) uses(name string) []string {
	body := c.tasks[name].Value
	var used []string
	for _, other := range slices.Concat(body.Get("depends").Each(), body.Get("depends_post").Each()) {
		used = append(used, other.Get("task").Or(other).KnownText())
	}
	for _, command := range commandsOf(body) {
		used = append(append(used, command.Get("task").KnownText()), engine.CalledWords(command.KnownText(), "mise")...)
	}
	return used
}

func (r *reader) starts(file *source.File) ([]engine.Start, *source.Error) {
	c := r.config(file)
	var names []string
	for _, task := range c.tree.Get("tasks").Entries() {
		names = append(names, task.Key)
	}
	var starts []engine.Start
	for _, name := range engine.Roots(names, c.uses) {
		at := c.tasks[name].At
		starts = append(starts, engine.Start{Name: name, At: at, Run: func(run *engine.Run) {
			invocation{c, run, map[string]bool{}}.runTask(value.NewText(name, at), nil, engine.NewStep(c.root, at))
		}})
	}
	return starts, c.err
}

// command follows `mise run TASK` and `mise TASK`. Its other commands only set up tools.
func (r *reader) command(run *engine.Run, command shell.Command) {
	_, words, passed := engine.SplitOptions(command.Args, "-E", "--env", "-j", "--jobs")
	file := run.FindAbove(command.Dir, fileNames...)
	explicit := len(words) > 1 && (words[0].KnownText() == "run" || words[0].KnownText() == "r")
	if explicit {
		words = words[1:]
	}
	switch {
	case file == nil && explicit:
		run.Unread(command.Step, "task "+words[0].String(), "no configuration of mise is in the repository")
	case file == nil || len(words) == 0:
	case r.config(file).err != nil:
		run.Unreadable(command.Step, r.config(file).err)
	case explicit || r.config(file).tasks[words[0].KnownText()].Value.IsSet():
		// What follows the task's name is the task's own, flags too.
		if passed == nil {
			passed = command.Args[slices.Index(command.Args, words[0])+1:]
		}
		invocation{r.config(file), run, map[string]bool{}}.runTask(words[0], passed, command.Step)
	}
}

// invocation is one run of mise, in which each task runs once.
type invocation struct {
	*config
	run  *engine.Run
	done map[string]bool
}

func (m invocation) runTask(name value.Value, args []value.Value, step flow.Step) {
	task, declared := m.tasks[name.KnownText()]
	if !declared {
		m.runFileTask(name, args, step)
		return
	}
	if m.done[task.Key] {
		return
	}
	m.done[task.Key] = true
	m.run.Call(task.At, "", step, func() {
		m.runSideBySide(task.Value.Get("depends"), step)
		own := step
		own.At, own.Env = task.At, m.environment(task.Value, m.environment(m.tree, step.Env))
		own.Dir = m.root.ResolveHome(m.render(task.Value.Get("dir"), own.Env))
		if prompt, asks := task.Value.Entry("confirm"); asks {
			own.At = prompt.At
			m.run.World.Gate(own)
		}
		commands := commandsOf(task.Value)
		for i, command := range commands {
			switch first, _, _ := lex.Of(command).Cut("\n"); {
			case command.Kind() == value.Map:
				m.runSideBySide(command.Get("tasks").Or(command.Get("task")), step)
			case first.HasPrefix("#!") && !engine.IsShell(first.String()):
				m.run.Unread(own, "task "+task.Key, "it is not a shell script")
			case i == len(commands)-1 && len(args) > 0:
				m.run.Script(m.run.Meter().Join(command.Span(), " ", append([]value.Value{m.render(command, own.Env).Trim("\n")}, args...)), own)
			default:
				m.run.Script(m.render(command, own.Env), own)
			}
		}
		m.runSideBySide(task.Value.Get("depends_post"), step)
	})
}

func (m invocation) runSideBySide(tasks value.Value, step flow.Step) {
	for i, task := range tasks.Each() {
		if words := lex.Words(task.Get("task").Or(task)); len(words) > 0 {
			inner := step
			// One that waits for others is run after those that are listed before it.
			if !m.tasks[words[0].KnownText()].Value.Get("wait_for").IsSet() && !m.dependsOnAny(words[0].KnownText(), tasks.Each()) {
				inner = engine.SideBySide(step, tasks, i)
			}
			m.runTask(words[0], words[1:], inner)
		}
	}
}

func (c *config) dependsOnAny(name string, others []value.Value) bool {
	return slices.ContainsFunc(c.uses(name), func(used string) bool {
		return slices.ContainsFunc(others, func(other value.Value) bool { return other.KnownText() == used })
	})
}

func (m invocation) runFileTask(name value.Value, args []value.Value, step flow.Step) {
	step.At, step.Dir, step.Env = name.Span().Or(step.At), m.root, m.environment(m.tree, step.Env)
	for _, folder := range taskFolders {
		if script := m.root.Join(folder).Join(strings.ReplaceAll(name.KnownText(), ":", "/")); m.run.Open(script) != nil {
			m.run.Program(step, script.Value().KnownText(), args...)
			return
		}
	}
	m.run.Unread(step, "task "+name.String(), "it is not in mise's configuration")
}

func (m invocation) environment(body value.Value, outer value.Env) value.Env {
	vars := engine.Vars{"MISE_PROJECT_ROOT": m.root.Value(), "MISE_CONFIG_ROOT": m.root.Value()}
	for _, entry := range body.Get("env").Entries() {
		if set := entry.Value.Get("value").Or(entry.Value); set.Kind() == value.String {
			vars[entry.Key] = m.render(set, func(name string) value.Value { return vars[name].Or(outer.Get(name)) })
		}
	}
	return vars.Over(outer)
}

// render fills in the plain names of a Tera template. Any other expression is unknown.
func (m invocation) render(text value.Value, env value.Env) value.Value {
	if !strings.Contains(text.KnownText(), "{{") {
		return text
	}
	return engine.Interpolate(m.run.Meter(), lex.Of(text), "{{", "}}", func(inside lex.Text) value.Value {
		expression := inside.Trim().String()
		var found value.Value
		switch scope, name, _ := strings.Cut(expression, "."); scope {
		case "config_root":
			found = m.root.Value()
		case "env":
			found = env.Get(name)
		case "vars":
			if found = m.tree.Dig("vars", name); strings.Contains(found.KnownText(), "{{") {
				found = value.Value{}
			}
		}
		return found.OrOpaque(expression, inside.Span())
	})
}
