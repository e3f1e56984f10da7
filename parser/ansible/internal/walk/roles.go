package walk

import (
	"slices"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

// role is a role that was found, with what its main files say.
type role struct {
	scope.Role
	playbook.Meta
	identity        string
	tasks, handlers overlay.Entry
	// unreadMeta is set when it may have dependencies that cannot be read.
	unreadMeta bool
	varsFiles  []value.Path
	specs      value.Value // argument_specs
}

// roleRun is the same for two uses of a role that Ansible runs only once in a play.
type roleRun struct{ role, entry string }

type roleHandlers struct {
	at    position
	entry overlay.Entry
	named value.Value
}

// roleUse is one use of a role.
type roleUse struct {
	named           value.Value
	tasks, handlers overlay.Entry
	// identity tells uses apart, and once is set when a second equal use is skipped.
	identity string
	once     bool
	// entryPoint picks the argument_specs that are checked, if any.
	entryPoint string
}

// loadRole reads a role, once for all runs unless this one has written into it.
func (w *walker) loadRole(name string, dir value.Path) *role {
	if w.inv.Files.WritesUnder(dir) {
		return w.readRole(name, dir)
	}
	r := w.shared.roles.Get(roleKey{name: name, parent: dir}, func() *role {
		defer w.inv.Files.Track(w.inv.Files.Track(nil)) // the question above stands for all of these
		return w.readRole(name, dir)
	})
	w.VarsFiles = append(w.VarsFiles, r.varsFiles...)
	return r
}

func (w *walker) readRole(name string, dir value.Path) *role {
	loaded := len(w.VarsFiles)
	r := &role{Role: scope.Role{Name: name, Dir: dir}, identity: w.identity(dir)}
	r.tasks, r.handlers = w.roleMember(dir, "tasks", mainFile), w.roleMember(dir, "handlers", mainFile)
	r.Defaults = w.roleVars(dir, "defaults", mainFile, play.RoleDefault)
	r.Vars = w.roleVars(dir, "vars", mainFile, play.RoleVar)
	if meta := w.roleMember(dir, "meta", mainFile); meta.State == overlay.File {
		var readable bool
		r.Meta, readable = w.library.Meta(meta)
		r.unreadMeta = !readable
	}
	r.specs = w.argumentSpecs(dir, r.Meta)
	r.varsFiles = slices.Clone(w.VarsFiles[loaded:])
	return r
}

var mainFile = value.Literal("main")

// roleMember finds a file in one of a role's folders. A main file that is not known is taken to be absent.
func (w *walker) roleMember(dir value.Path, folder string, name value.Value) overlay.Entry {
	if name != mainFile {
		base := dir.Join(folder).Resolve(name)
		return scope.FirstOf(w.inv.Files, []value.Path{base, base + ".yml", base + ".yaml", base + ".json"}, overlay.File)
	}
	if dir = dir.Join(folder); w.inv.Files.Holds(dir) {
		for _, name := range []string{"main.yml", "main.yaml", "main.json", "main"} {
			if path := dir.Join(name); w.inv.Files.Holds(path) {
				return w.inv.Files.Lookup(path)
			}
		}
	}
	return overlay.Entry{Path: dir.Join("main.yml"), State: overlay.Missing}
}

func (w *walker) roleVars(dir value.Path, folder string, name value.Value, layer play.Layer) *playbook.Vars {
	entry := w.roleMember(dir, folder, name)
	if entry.State == overlay.Missing {
		return nil
	}
	w.VarsFiles = append(w.VarsFiles, entry.Path)
	return w.library.Vars(w.inv.Files, entry, layer)
}

// expose shows the variables of a role and its dependencies to the whole play, before any of it runs.
func (p *playWalker) expose(entry *playbook.RoleEntry, parent *role, depth int) {
	if found, _ := p.findRole(p.variables.RenderAt(p.variables.Root(), entry.Name), parent); found != nil {
		p.exposeRole(found, depth)
	}
}

func (p *playWalker) exposeRole(r *role, depth int) {
	if p.exposedIn[r] == p || depth > source.MaxDepth {
		return
	}
	p.exposedIn[r] = p
	for _, dependency := range r.Dependencies {
		p.expose(dependency, r, depth+1)
	}
	p.variables.Expose(&r.Role)
}

// roleEntry runs a member of a play's roles, or a dependency of parent.
func (p *playWalker) roleEntry(at position, entry *playbook.RoleEntry, parent *role) {
	name := p.variables.RenderAt(at.frame, entry.Name).OrOpaque("role", entry.At)
	found, lookup := p.findRole(name, parent)
	nested := scope.Nested{Keys: &entry.Keys, Params: entry.Params, Via: &entry.At}
	if found != nil {
		nested.Role = &found.Role
		p.variables.Leak(entry.Vars)
		if parent != nil && p.exposedIn[found] != p {
			p.variables.Leak(found.Defaults)
			p.variables.Leak(found.Vars)
			p.variables.Leak(entry.Params)
		}
	} else {
		if entry.Written.Get("src").IsSet() {
			lookup = overlay.Entry{Reason: fromGalaxy}
		}
		p.missingRole(at, name, lookup, p.excuse(at, entry.Name))
	}
	switch at, ok := p.enter(at, nested); {
	case !ok:
	case found == nil:
		p.unread(at, name)
	default:
		p.runRole(at, found, roleUse{
			named: name, tasks: found.tasks, handlers: found.handlers, identity: entry.Identity, once: !found.AllowDuplicates,
			entryPoint: "main",
		})
	}
}

func (p *playWalker) includeRole(at position, task *playbook.Task, name value.Value, excuse string) {
	found, lookup := p.findRole(name, nil)
	if outer := at.frame.Role(); found == nil && outer != nil {
		if sibling, _ := p.findRole(name, &role{Role: *outer}); sibling != nil {
			found = sibling
		}
	}
	if found == nil {
		p.missingRole(at, name, lookup, excuse)
		p.unread(at, name)
		return
	}
	option := func(key string) value.Value { return p.variables.RenderAt(at.frame, task.Args.Get(key)) }
	use := roleUse{named: name, tasks: found.tasks, handlers: found.handlers, once: option("allow_duplicates").Truth() == value.No}
	if validates := option("rolespec_validate"); !validates.IsSet() || validates.Truth() == value.Yes {
		use.entryPoint = option("tasks_from").Or(mainFile).KnownText()
	}
	if from := option("handlers_from"); from.IsSet() {
		use.handlers = p.roleMember(found.Dir, "handlers", from)
	}
	used := &found.Role
	if vars, defaults := option("vars_from"), option("defaults_from"); vars.IsSet() || defaults.IsSet() {
		used = &scope.Role{
			Name: found.Name, Dir: found.Dir,
			Vars:     p.roleVars(found.Dir, "vars", vars.Or(mainFile), play.RoleVar),
			Defaults: p.roleVars(found.Dir, "defaults", defaults.Or(mainFile), play.RoleDefault),
		}
	}
	if public := option("public").Truth(); public == value.Yes || public != value.No && task.Module == "import_role" {
		p.exposeRole(found, 0)
		p.variables.Expose(used)
	}
	at.frame = at.frame.Enter(scope.Nested{Keys: scope.NoKeys, Role: used})
	if from := option("tasks_from"); from.IsSet() {
		use.named, use.tasks, use.identity = from, p.roleMember(found.Dir, "tasks", from), from.String()
		if use.tasks.State != overlay.File {
			p.taskFile(at, use.tasks, from, p.excuse(at, task.Args.Get("tasks_from")))
			return
		}
	}
	p.runRole(at, found, use)
}

func (p *playWalker) runRole(at position, r *role, use roleUse) {
	run := roleRun{r.identity, use.identity}
	before, ran := p.done[run]
	skipped := ran && use.once && (before == value.Yes || at.conditional)
	if skipped && p.exhausted[run] {
		return
	}
	// Ansible skips only the role's own tasks, and decides for each dependency afresh.
	repeatable := p.repeatable
	if !p.dependencies(at, r, use.named) {
		return
	}
	p.exhausted[run] = p.repeatable == repeatable
	if !skipped {
		p.validateArguments(at, r, use.entryPoint)
		p.runOwnTasks(at, run, use)
	}
	if _, ran := p.done[run]; !ran || !use.once {
		p.repeatable++
	}
}

func (p *playWalker) runOwnTasks(at position, run roleRun, use roleUse) {
	if use.handlers.State == overlay.File && !p.handled[use.handlers.Path] {
		p.handled[use.handlers.Path] = true
		handlers := roleHandlers{at, use.handlers, use.named}
		handlers.at.section = play.Handlers
		p.handlers = append(p.handlers, handlers)
	}
	started := len(p.out.Tasks) + p.includes
	p.roleFile(at, use.tasks, use.named)
	// A role counts as run only once one of its tasks has, and then the hidden one at its end.
	if (len(p.out.Tasks)+p.includes > started || use.tasks.State != overlay.File) &&
		p.tags.runs(p.tags.addName(at.tags, "always")) != value.No {
		if p.done[run] = value.Yes; at.conditional {
			p.done[run] = value.Maybe
		}
	}
}

func (p *playWalker) roleFile(at position, entry overlay.Entry, named value.Value) {
	if entry.State != overlay.Missing {
		at.dirs = nil
		p.taskFile(at, entry, named, "")
	}
}

// dependencies runs the roles that r depends on, and reports whether r may be followed.
func (p *playWalker) dependencies(at position, r *role, named value.Value) bool {
	if r.unreadMeta {
		p.refuse(at, play.NeededRole, named, "its dependencies cannot be read")
	}
	if len(r.Dependencies) == 0 {
		return true
	}
	if p.active[r.identity] {
		p.gap(play.NeededRole, named, closesCycle)
		return false
	}
	if refusal := p.refusal(r.identity, len(r.Dependencies), p); refusal != "" {
		p.refuse(at, play.NeededRole, named, refusal)
		return false
	}
	p.active[r.identity] = true
	defer delete(p.active, r.identity)
	for _, dependency := range r.Dependencies {
		p.roleEntry(at, dependency, r)
	}
	return true
}
