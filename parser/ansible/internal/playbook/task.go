// Package playbook reads playbooks, task files and role metadata as they are written. Nothing in it depends
// on a run, so every run shares what it returns.
package playbook

import (
	"slices"
	"strings"
	"sync"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/textutil"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
	"seamlint/parser/ansible/internal/load"
)

// Task is a task, a block, an import or an include.
type Task struct {
	play.Action
	Keys
	// IsBlock is set for a block, whose three lists follow.
	IsBlock               bool
	Block, Rescue, Always []*Task
	// Registers holds the variable that takes the task's result, as an unknown, or is empty.
	Registers []play.Var
	// Facts holds what it sets, if it is a set_fact.
	Facts []play.Var
}

// Keys holds the keywords that a play, role entry, block or task passes on to what is inside it.
type Keys struct {
	All  value.Value // the Map as it is written
	When play.When
	Tags []value.Value
	Vars *Vars
	Loop *Loop
	// AffectsLogin is set when a keyword says where, or as whom, tasks run.
	AffectsLogin bool
	// Moves is set for delegate_to, local_action and connection.
	Moves bool
	// RunsOnce is set for run_once, unless that is plainly off.
	RunsOnce bool

	Environment, IgnoreErrors, IgnoreUnreachable, ModuleDefaults value.Value
}

// Loop is `loop` or one of the with_ keywords.
type Loop struct {
	Over   value.Value
	Plugin string // what follows with_, or "list"
	Var    string
}

// keywords holds every key of a task that is not its module, with those that old releases took.
var keywords = textutil.WordSet(`action always any_errors_fatal args async become become_exe become_flags become_method
	become_user block changed_when check_mode collections connection debugger delay delegate_facts delegate_to diff
	environment failed_when ignore_errors ignore_unreachable listen local_action loop loop_control module_defaults name
	no_log notify poll port register remote_user rescue retries run_once tags throttle timeout until vars when
	always_run static sudo sudo_user`)

// ReadKeys reads the keywords in a Map. Its vars take the given layer.
func ReadKeys(all value.Value, layer play.Layer) Keys {
	keys := Keys{
		All: all, Environment: all.Get("environment"), ModuleDefaults: all.Get("module_defaults"),
		IgnoreErrors: all.Get("ignore_errors"), IgnoreUnreachable: all.Get("ignore_unreachable"),
	}
	for _, entry := range all.Entries() {
		switch entry.Key {
		case "when":
			keys.When = readWhen(entry.Value.Each())
		case "tags":
			keys.Tags = entry.Value.Each()
		case "vars":
			keys.Vars = VarsOf(entry.Value, layer)
		case "delegate_to", "local_action", "connection":
			keys.AffectsLogin, keys.Moves = true, true
		case "become", "become_user", "become_method", "sudo", "sudo_user", "remote_user", "port":
			keys.AffectsLogin = true
		case "run_once":
			keys.RunsOnce = entry.Value.Truth() != value.No
		case "loop":
			keys.Loop = readLoop(all, entry.Value, "list")
		default:
			if plugin, ok := strings.CutPrefix(entry.Key, "with_"); ok {
				keys.Loop = readLoop(all, entry.Value, plugin)
			}
		}
	}
	return keys
}

func readWhen(tests []value.Value) play.When {
	return play.When{Tests: tests, Comparisons: sync.OnceValue(func() (all []play.Comparison) {
		for _, test := range tests {
			all = append(all, jinja.Comparisons(test)...)
		}
		return all
	})}
}

func readLoop(task, over value.Value, plugin string) *Loop {
	loop := &Loop{Over: over, Plugin: plugin, Var: "item"}
	if name := task.Get("loop_control").Get("loop_var").KnownText(); name != "" {
		loop.Var = name
	}
	return loop
}

// Unreadable returns the action that stands for what cannot be read.
func Unreadable(at source.Span, name string) *play.Action {
	return &play.Action{At: at, Name: name, ModuleAt: at, Args: value.NewMap(nil, at), Keywords: value.NewMap(nil, at)}
}

// ReadTasks reads a list of tasks. A member that is no task has no module.
func ReadTasks(list value.Value) []*Task {
	tasks := make([]*Task, 0, len(list.Items()))
	for _, item := range list.Each() {
		if item.IsSet() {
			tasks = append(tasks, readTask(item))
		}
	}
	return tasks
}

func readTask(written value.Value) *Task {
	if written.Kind() != value.Map {
		return &Task{Action: *Unreadable(written.Span(), "")}
	}
	task := &Task{
		Action: play.Action{At: written.Span(), Name: nameOf(written), Keywords: written},
		Keys:   ReadKeys(written, play.TaskVar),
	}
	if _, task.IsBlock = written.Entry("block"); task.IsBlock {
		task.Block = ReadTasks(written.Get("block"))
		task.Rescue = ReadTasks(written.Get("rescue"))
		task.Always = ReadTasks(written.Get("always"))
		return task
	}
	module, given := findModule(written)
	if !jinja.IsTemplate(module) {
		task.Module = ShortName(module.KnownText())
	}
	task.ModuleAt = module.Span().Or(task.At)
	task.Args = arguments(task.Module, given, written.Get("args"))
	if task.Module == "include" && len(task.Args.Entries()) > 1 {
		task.Vars = withParameters(written, task.Args, play.TaskVar)
	}
	if play.Unqualified(task.Module) == "set_fact" {
		task.Facts = slices.DeleteFunc(load.Definitions(task.Args, play.Fact), func(fact play.Var) bool { return fact.Name == "cacheable" })
	}
	if named := written.Get("register"); named.KnownText() != "" {
		name, at := named.KnownText(), named.Span()
		task.Registers = []play.Var{{Name: name, At: at, Value: value.NewOpaque(name, at), Layer: play.Fact}}
	}
	return task
}

// withParameters returns the vars of an include, with the name=value pairs that old releases took after its file.
func withParameters(written, args value.Value, layer play.Layer) *Vars {
	return VarsOf(value.NewList(append(slices.Clone(written.Get("vars").Each()), args), written.Span()), layer)
}

func nameOf(written value.Value) string {
	if name := written.Get("name"); name.IsSet() {
		return name.String()
	}
	return ""
}

func findModule(task value.Value) (module, given value.Value) {
	for _, entry := range task.Entries() {
		switch {
		case entry.Key == "action" || entry.Key == "local_action":
			return splitAction(entry.Value)
		case !keywords[entry.Key] && !strings.HasPrefix(entry.Key, "with_"):
			return entry.Name(), entry.Value
		}
	}
	return value.Value{}, value.Value{}
}

// Count returns the number of tasks and blocks in a list, at any depth.
func Count(tasks []*Task) int {
	count := len(tasks)
	for _, task := range tasks {
		count += Count(task.Block) + Count(task.Rescue) + Count(task.Always)
	}
	return count
}
