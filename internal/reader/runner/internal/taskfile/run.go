package taskfile

import (
	"maps"
	"slices"

	"seamlint/internal/handoff/flow"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/value"
)

// invocation is one run of Task.
type invocation struct {
	run       *engine.Run
	project   *project
	outside   flow.Step
	given     engine.Vars
	globals   map[*namespace]scope
	done      map[*task]bool
	confirmed bool
}

// scope is what templates see, and what the Taskfiles add to the environment.
type scope struct{ vars, env value.Env }

func begin(run *engine.Run, p *project, step flow.Step, given engine.Vars) *invocation {
	return &invocation{run: run, project: p, outside: step, given: given, globals: map[*namespace]scope{}, done: map[*task]bool{}}
}

// define evaluates a mapping of variables in order, each seeing those before it.
func (t *invocation) define(mapping value.Value, outer value.Env, step flow.Step) engine.Vars {
	defined := engine.Vars{}
	visible := func(name string) value.Value { return defined[name].Or(outer.Get(name)) }
	for _, entry := range mapping.Entries() {
		switch v := entry.Value; {
		case v.Get("sh").IsSet():
			defined[entry.Key] = t.run.Capture(render(t.run, v.Get("sh"), visible), step)
		case v.Kind() == value.Map:
			defined[entry.Key] = v.Get("map").OrOpaque(entry.Key, v.Span())
		default:
			defined[entry.Key] = render(t.run, v, visible).Or(value.Literal(""))
		}
	}
	return defined
}

// environment adds the dotenv and env of a Taskfile or a task. Templates see them unless a variable hides them.
func (t *invocation) environment(body value.Value, in scope, step flow.Step) scope {
	added := engine.Vars{}
	for _, name := range slices.Backward(body.Get("dotenv").Each()) {
		if file := t.run.Open(step.Dir.Resolve(render(t.run, name, in.vars))); file != nil {
			maps.Copy(added, engine.Dotenv(file))
		}
	}
	maps.Copy(added, t.define(body.Get("env"), in.vars, step))
	maps.DeleteFunc(added, func(name string, _ value.Value) bool { return t.outside.Env.Get(name).IsSet() })
	return scope{
		vars: func(name string) value.Value { return in.vars.Get(name).Or(added[name]) },
		env:  added.Over(in.env),
	}
}

func (t *invocation) globalScope(space *namespace) scope {
	if held, ok := t.globals[space]; ok {
		return held
	}
	in := scope{t.outside.Env, t.outside.Env}
	if space.outer != nil {
		in = t.globalScope(space.outer)
	}
	step := t.outside
	step.Dir = space.dir
	special := engine.Vars{
		"ROOT_DIR": t.project.root.dir.Value(), "TASKFILE_DIR": engine.DirOf(space.file).Value(),
		"USER_WORKING_DIR": t.outside.Dir.Value(), "HOME": value.Home.Value(), "TASK_EXE": value.Literal("task"),
	}
	maps.Copy(special, t.given)
	maps.Copy(special, t.define(space.include.Get("vars"), special.Over(in.vars), step))
	in.vars = special.Over(in.vars)
	in.vars = t.given.Over(t.define(space.tree.Get("vars"), in.vars, step).Over(in.vars))
	t.globals[space] = t.environment(space.tree, in, step)
	return t.globals[space]
}

func (t *invocation) runNamed(from *namespace, name value.Value, passed engine.Vars, step flow.Step) {
	if found := t.project.find(from, name.KnownText()); found != nil {
		t.runTask(found, passed, step)
		return
	}
	step.At = name.Span().Or(step.At)
	t.run.Unread(step, "task "+name.String(), "it is not in the Taskfile")
}

func (t *invocation) runTask(called *task, passed engine.Vars, step flow.Step) {
	if t.done[called] && called.body.Get("run").Or(t.project.root.tree.Get("run")).KnownText() == "once" {
		return
	}
	t.done[called] = true
	t.run.Call(called.at, called.name+passed.Map().String(), step, func() {
		in := t.globalScope(called.in)
		in.vars = passed.Over(engine.Vars{"TASK": value.Literal(called.name)}.Over(in.vars))
		step.At, step.Env = called.at, in.env
		dir := called.body.Get("dir")
		step.Dir = called.in.dir.ResolveHome(render(t.run, dir, in.vars))
		in.vars = t.define(called.body.Get("vars"), in.vars, step).Over(in.vars)
		step.Dir = called.in.dir.ResolveHome(render(t.run, dir, in.vars))
		in = t.environment(called.body, in, step)
		step.Env = in.env
		t.runDependencies(called, in.vars, step)
		t.noteFiles(called, in.vars, step)
		if prompt, asks := called.body.Entry("prompt"); asks && !t.confirmed {
			step.At = prompt.At
			t.run.World.Gate(step)
		}
		t.runCommands(called, in.vars, ignoring(called.body, step))
	})
}

// noteFiles records the files that a task tests for before it runs, and those that it says it makes.
func (t *invocation) noteFiles(called *task, vars value.Env, step flow.Step) {
	files := t.run.World.Files()
	for _, test := range slices.Concat(called.body.Get("preconditions").Each(), called.body.Get("status").Each(), called.body.Get("if").Each()) {
		for _, word := range lex.Words(render(t.run, test.Get("sh").Or(test), vars)) {
			files.NoteTest(step.Dir.Resolve(word.Trim(`"'`)), word.Span())
		}
	}
	for _, name := range called.body.Get("generates").Each() {
		files.NoteMaker(step.Dir.Resolve(render(t.run, name, vars)), name.Span())
	}
}

// runDependencies runs deps, which Task starts all at once, so that none can count on another.
func (t *invocation) runDependencies(called *task, vars value.Env, step flow.Step) {
	dependencies := called.body.Get("deps")
	for i, dependency := range dependencies.Each() {
		side := engine.SideBySide(step, dependencies, i)
		name := render(t.run, dependency.Get("task").Or(dependency), vars)
		t.runNamed(called.in, name, t.define(dependency.Get("vars"), vars, step), side)
	}
}

func ignoring(options value.Value, step flow.Step) flow.Step {
	if entry, _ := options.Entry("ignore_error"); entry.Value.Truth() == value.Yes {
		step.FailureIgnored = entry.At
	}
	return step
}

func (t *invocation) runCommands(called *task, vars value.Env, step flow.Step) {
	var deferred []value.Value
	for _, command := range called.commands() {
		loop := command.Get("for")
		switch {
		case command.Get("defer").IsSet():
			deferred = append(deferred, command.Get("defer"))
		case loop.IsSet():
			inLoop := engine.Looped(step, loop.Span(), false)
			for _, item := range itemsOf(loop, vars) {
				if name := loop.Get("as").Or(value.Literal("ITEM")).KnownText(); t.run.Afford(step, 0) {
					t.runCommand(called, command, engine.Vars{name: render(t.run, item, vars)}.Over(vars), inLoop)
				}
			}
		default:
			t.runCommand(called, command, vars, step)
		}
	}
	for _, command := range slices.Backward(deferred) {
		t.runCommand(called, command, vars, step)
	}
}

func itemsOf(loop value.Value, vars value.Env) []value.Value {
	switch listed := vars.Get(loop.Get("var").KnownText()).Or(loop); {
	case listed.Kind() == value.List:
		return listed.Items()
	case listed.Kind() == value.String && loop.Kind() == value.Map && !loop.Get("split").IsSet():
		return lex.Words(listed)
	}
	return []value.Value{value.NewOpaque("ITEM", loop.Span())}
}

func (t *invocation) runCommand(called *task, command value.Value, vars value.Env, step flow.Step) {
	step = ignoring(command, step)
	if name := command.Get("task"); name.IsSet() {
		t.runNamed(called.in, render(t.run, name, vars), t.define(command.Get("vars"), vars, step), step)
	} else if text := command.Get("cmd").Or(command); text.Kind() == value.String {
		t.run.Script(render(t.run, text, vars), step)
	}
}
