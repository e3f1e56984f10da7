package playbook

import (
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// Play is a play, or an import of a playbook.
type Play struct {
	Keys
	Name string
	// Import names the playbook, when this is an import.
	Import                               value.Value
	Prompts                              *Vars
	Roles                                []*RoleEntry
	PreTasks, Tasks, PostTasks, Handlers []*Task
	// Gathering is the task that gathers facts before any other.
	Gathering *Task
}

// RoleEntry is a member of a play's roles, or of a role's dependencies.
type RoleEntry struct {
	Keys
	At      source.Span
	Written value.Value
	Name    value.Value
	Params  *Vars
	// Identity is equal for two entries of one role that Ansible runs only once.
	Identity string
}

// Meta is a role's meta/main.yml.
type Meta struct {
	Dependencies    []*RoleEntry
	AllowDuplicates bool
	ArgumentSpecs   value.Value
	Collections     value.Value
}

// ImportOf returns the playbook that a member of a playbook imports, or Absent.
func ImportOf(written value.Value) value.Value { return importArguments(written).Get(RawParams) }

func importArguments(written value.Value) value.Value {
	for _, entry := range written.Entries() {
		if name := ShortName(entry.Key); name == "import_playbook" || name == "include" {
			return arguments(name, entry.Value, value.Value{})
		}
	}
	return value.Value{}
}

// ReadPlays reads the members of a playbook.
func ReadPlays(list value.Value) []*Play {
	var plays []*Play
	for _, item := range list.Items() {
		plays = append(plays, readPlay(item))
	}
	return plays
}

func readPlay(written value.Value) *Play {
	read := &Play{Keys: ReadKeys(written, play.PlayVar), Name: nameOf(written), Import: ImportOf(written)}
	if args := importArguments(written); len(args.Entries()) > 1 {
		read.Vars = withParameters(written, args, play.PlayVar)
	}
	if read.Import.IsSet() || written.Kind() != value.Map {
		return read
	}
	read.Prompts = readPrompts(written.Get("vars_prompt"))
	read.Roles = readRoleEntries(written.Get("roles"))
	read.PreTasks, read.Tasks = ReadTasks(written.Get("pre_tasks")), ReadTasks(written.Get("tasks"))
	read.PostTasks, read.Handlers = ReadTasks(written.Get("post_tasks")), ReadTasks(written.Get("handlers"))
	read.Gathering = gathering(written)
	if len(read.Tags) == 0 {
		read.Gathering.Tags = []value.Value{value.Literal("always")}
	}
	return read
}

func gathering(written value.Value) *Task {
	entry, ok := written.Entry("gather_facts")
	if !ok {
		entry, _ = written.Entry("hosts")
	}
	at := entry.At
	if end := entry.Value.Span(); end.File == at.File && end.End > at.End {
		at.End = end.End
	}
	task := &Task{Action: *Unreadable(at.Or(written.Span()).FirstLine(), "Gathering Facts")}
	task.Module = "gather_facts"
	return task
}

func readPrompts(prompts value.Value) *Vars {
	var list []play.Var
	for _, prompt := range prompts.Each() {
		name := prompt.Get("name")
		answer := value.NewOpaque(name.KnownText(), name.Span())
		list = append(list, play.Var{Name: name.KnownText(), At: name.Span(), Value: answer, Layer: play.PlayVar})
	}
	return NewVars(list)
}

// ReadMeta reads a role's metadata.
func ReadMeta(written value.Value) Meta {
	return Meta{
		Dependencies: readRoleEntries(written.Get("dependencies")), AllowDuplicates: written.Get("allow_duplicates").Truth() == value.Yes,
		ArgumentSpecs: written.Get("argument_specs"), Collections: written.Get("collections"),
	}
}

func readRoleEntries(list value.Value) []*RoleEntry {
	var entries []*RoleEntry
	for _, item := range list.Each() {
		if item.IsSet() {
			entries = append(entries, readRoleEntry(item))
		}
	}
	return entries
}

func readRoleEntry(written value.Value) *RoleEntry {
	role := &RoleEntry{At: written.Span(), Written: written, Name: written}
	if written.Kind() != value.Map {
		return role
	}
	role.Keys = ReadKeys(written, play.TaskVar)
	role.Name = written.Get("role").Or(written.Get("name")).Or(written.Get("src"))
	var params, identity []value.Entry
	for _, entry := range written.Entries() {
		isParam := !keywords[entry.Key] && entry.Key != "role"
		if isParam {
			params = append(params, entry)
		}
		if isParam || entry.Key == "when" || entry.Key == "tags" || entry.Key == "vars" {
			identity = append(identity, entry)
		}
	}
	role.Params = VarsOf(value.NewMap(params, written.Span()), play.TaskVar)
	if len(identity) > 0 {
		role.Identity = value.EncodeJSON(value.NewMap(identity, written.Span()), written.Span()).String()
	}
	return role
}

// CountInPlays returns the number of tasks, blocks and role entries that plays hold themselves.
func CountInPlays(plays []*Play) int {
	count := 0
	for _, p := range plays {
		count += len(p.Roles) + Count(p.PreTasks) + Count(p.Tasks) + Count(p.PostTasks) + Count(p.Handlers)
	}
	return count
}
