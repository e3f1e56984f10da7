package walk

import (
	"fmt"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

func (p *playWalker) imported(at position, task *playbook.Task) {
	if at, ok := p.enter(at, scope.Nested{Keys: &task.Keys, Via: &task.At}); ok {
		p.follow(at, task)
	} else if task.Module == "import_role" { // its variables are loaded with the play, whatever its condition
		p.expose(&playbook.RoleEntry{Name: includedName(task)}, nil, 0)
	}
	if task.Module == "import_role" {
		p.variables.Leak(task.Vars)
	}
}

// maxTurns bounds the turns of a loop that are followed one by one.
const maxTurns = 256

func (p *playWalker) included(outer position, task *playbook.Task) {
	at, ok := p.enter(outer, scope.Nested{Keys: &task.Keys, Params: task.Vars, Via: &task.At})
	if ok && task.Module != "include" { // the old include passes its tags on, as an import does
		at, ok = p.selected(at, task.Name)
		at.tags, at.ignoresErrors, at.ignoresUnreachable = outer.tags, outer.ignoresErrors, outer.ignoresUnreachable
	}
	if !ok {
		return
	}
	p.includes++
	if task.Loop != nil {
		p.variables.NoteLoop(p.taskAt(at, &task.Action))
	}
	at.dynamic = true
	if apply := task.Args.Get("apply"); apply.IsSet() {
		if at, ok = p.enter(at, scope.Nested{Keys: new(playbook.ReadKeys(apply, play.TaskVar))}); !ok {
			return
		}
	}
	if task.Loop == nil {
		p.follow(at, task)
	} else {
		p.followLoop(at, task)
	}
}

// followLoop follows a looped include once, or once for each turn when the turn may pick what is included.
func (p *playWalker) followLoop(at position, task *playbook.Task) {
	switch p.variables.Turns(at.frame, task.Loop) {
	case value.No:
		return
	case value.Maybe:
		at = skippable(at)
	case value.Yes:
	}
	var items []value.Value
	if turnPicksFile(task) {
		items, _ = p.variables.Items(at.frame, task.Loop)
	}
	if len(items) == 0 || len(items) > maxTurns {
		p.follow(at, task)
		return
	}
	for _, item := range items {
		turn := at
		turn.frame = at.frame.WithItem(task.Loop, item)
		if p.variables.Holds(turn.frame, task.When.Tests) != value.No {
			p.follow(turn, task)
		}
	}
}

// turnPicksFile reports whether what is included names the loop variable, itself or through one of the task's.
func turnPicksFile(task *playbook.Task) bool {
	name := includedName(task).String() + task.Args.Get("tasks_from").String()
	carries := func(own value.Entry) bool {
		return strings.Contains(name, own.Key) && strings.Contains(own.Value.String(), task.Loop.Var)
	}
	return jinja.HasTemplate(name) &&
		(strings.Contains(name, task.Loop.Var) || slices.ContainsFunc(task.Keywords.Get("vars").Entries(), carries))
}

func includedName(task *playbook.Task) value.Value {
	if strings.HasSuffix(task.Module, "_role") {
		return task.Args.Get("name").Or(task.Args.Get("role")).OrOpaque("name", task.At)
	}
	return task.Args.Get(playbook.RawParams).Or(task.Args.Get("file")).OrOpaque("file", task.At)
}

// follow goes into the file or role that an import or include names.
func (p *playWalker) follow(at position, task *playbook.Task) {
	written := includedName(task)
	name := p.variables.RenderAt(at.frame, written)
	if strings.HasSuffix(task.Module, "_role") {
		p.includeRole(at, task, name, p.excuse(at, written))
		return
	}
	dirs := append(make([]value.Path, 0, 8), at.dirs...)
	if role := at.frame.Role(); role != nil {
		dirs = append(dirs, role.Dir.Join("tasks"), role.Dir)
	}
	entry := p.firstFile(name, slices.Compact(append(dirs, p.out.Dir))...)
	if entry.State == overlay.Missing {
		if other := p.firstFile(name, p.out.Dir.Join("tasks"), p.inv.Dir); other.State == overlay.File && at.dynamic {
			entry = other
		}
	}
	p.taskFile(at, entry, name, p.excuse(at, written))
}

// excuse says why a run may get by without what an import or include names, or is empty.
func (p *playWalker) excuse(at position, written value.Value) string {
	switch {
	case at.dynamic && (at.conditional || at.section == play.Handlers || !p.runs || p.mayHaveEnded):
		return "it is not there, and may never be included"
	case jinja.IsTemplate(written) && p.inventory.OpenVars:
		return "it is not there, but the inventory may change its name"
	}
	return ""
}

const closesCycle = "it closes a cycle, which is followed once round"

func (p *playWalker) taskFile(at position, entry overlay.Entry, named value.Value, excuse string) {
	var tasks []*playbook.Task
	readable := false
	if entry.State == overlay.File {
		tasks, readable = p.library.Tasks(entry)
	}
	if !readable {
		p.unresolved(play.NeededTaskFile, named, entry, excuse)
		p.unread(at, named)
		return
	}
	identity := p.identity(entry.Path)
	if p.active[identity] {
		p.gap(play.NeededTaskFile, named, closesCycle)
		return // its tasks are already listed
	}
	if refusal := p.refusal(identity, 1+playbook.Count(tasks), p); refusal != "" {
		p.refuse(at, play.NeededTaskFile, named, refusal)
		return
	}
	p.active[identity] = true
	defer delete(p.active, identity)
	at.dirs = slices.Compact(append([]value.Path{entry.Path.Dir()}, at.dirs...))
	p.tasks(at, tasks)
}

func (p *playWalker) refuse(at position, what play.Needed, named value.Value, refusal string) {
	p.gap(what, named, refusal)
	p.unreadSupplier(what, named, refusal)
	if refusal == tooDeep && named.Span().File != nil {
		p.library.Repo.Report(source.Problem{
			At:        named.Span().FirstLine(),
			Cause:     fmt.Sprintf("includes are nested deeper than the limit of %d", source.MaxDepth),
			Unchecked: "the " + string(what) + " that it names",
		})
	}
	p.unread(at, named)
}
