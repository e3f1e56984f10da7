package walk

import (
	"slices"
	"strings"

	"seamlint/internal/budget"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
	"seamlint/parser/ansible/internal/load"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

func (w *walker) findPlaybook(dir value.Path, name value.Value) overlay.Entry {
	entry := w.firstFile(name, dir)
	if entry.State == overlay.File || !isCollectionName(name.KnownText()) {
		return entry
	}
	for _, path := range w.inCollections(dir, name.KnownText(), "playbooks") {
		if found := scope.FirstOf(w.inv.Files, []value.Path{path + ".yml", path + ".yaml"}, overlay.File); found.State == overlay.File {
			return found
		}
	}
	return overlay.Entry{Path: entry.Path, Reason: fromCollection}
}

// playbook follows a playbook that is reached through some imports, the outermost first.
func (w *walker) playbook(entry overlay.Entry, named value.Value, imports []*playbook.Play) {
	var plays []*playbook.Play
	readable := false
	if entry.State == overlay.File {
		plays, readable = w.library.Plays(entry)
	}
	if !readable {
		w.unresolved(play.NeededPlaybook, named, entry, "")
		w.opaque(entry.Path.Dir(), named)
		return
	}
	identity := w.identity(entry.Path)
	refusal := "it imports itself"
	if !w.active[identity] {
		refusal = w.refusal(identity, playCost*len(plays)+playbook.CountInPlays(plays), nil)
	}
	if refusal != "" {
		w.gap(play.NeededPlaybook, named, refusal)
		w.opaque(entry.Path.Dir(), named)
		return
	}
	w.active[identity] = true
	defer delete(w.active, identity)
	dir := entry.Path.Dir()
	if copied := w.inv.Options.CopiedTo; copied != "" && len(imports) == 0 {
		dir = copied
	}
	for _, written := range plays {
		if w.played.IsSpent() {
			w.gap("the plays from", value.NewText("here on", written.All.Span()), tooPlayed)
			w.opaque(dir, written.All)
			return
		}
		switch {
		case written.Import.IsSet():
			w.importPlaybook(dir, append(slices.Clip(imports), written))
		case written.All.Get("hosts").IsSet():
			w.play(dir, written, imports)
		default:
			w.gap("play", value.NewText(written.Name, written.All.Span()), "it names no hosts")
			w.opaque(dir, written.All)
		}
	}
}

func (w *walker) importPlaybook(dir value.Path, imports []*playbook.Play) {
	written := imports[len(imports)-1]
	name := written.Import
	if jinja.IsTemplate(name) {
		variables := w.scope.NewPlay(dir, &written.Keys)
		addImportVars(variables, imports)
		name = variables.RenderAt(variables.Root(), name)
	}
	w.playbook(w.findPlaybook(dir, name), name, imports)
}

func addImportVars(variables *scope.Play, imports []*playbook.Play) {
	for _, imported := range slices.Backward(imports) {
		variables.AddVars(imported.Vars)
	}
}

// opaque adds a play that might do anything, such as add hosts.
func (w *walker) opaque(dir value.Path, named value.Value) {
	w.Plays = append(w.Plays, &play.Play{
		At: named.Span(), Dir: dir, Opaque: true, Pattern: value.NewOpaque("hosts", named.Span()),
		Scope: w.scope.NewPlay(dir, &playbook.Keys{}),
	})
	w.unreadSupplier(play.NeededPlaybook, named, "it cannot be followed")
	w.mayAddHosts(source.Gap{At: named.Span(), What: "playbook " + named.String(), Reason: "it cannot be read, and may add hosts"})
}

func (w *walker) mayAddHosts(gap source.Gap) {
	wasOpen := w.inventory.OpenGroups
	if w.inventory.LoseGroups(gap); !wasOpen {
		w.inventoryChanged()
	}
}

// playWalker is one play in progress.
type playWalker struct {
	*walker
	out       *play.Play
	variables *scope.Play
	written   *playbook.Play
	ownRoles  value.Path // the folder beside its playbook
	// runs is false when the play provably has no host, so that its tasks change nothing.
	runs     bool
	ended    bool
	again    *budget.Budget
	done     map[roleRun]value.Truth
	handlers []roleHandlers
	handled  map[value.Path]bool
	recorded recordedPlay
	home     *play.Home // of the latest task
	// mayHaveEnded is set after a meta task that may take hosts out of the rest.
	mayHaveEnded bool
	// exhausted holds the roles none of whose dependencies can run again, so that diamonds cost nothing.
	exhausted map[roleRun]bool
	// repeatable counts the uses of roles that can, and includes the include tasks that have run.
	repeatable, includes int
}

func (w *walker) play(dir value.Path, written *playbook.Play, imports []*playbook.Play) {
	variables := w.scope.NewPlay(dir, &written.Keys)
	p := &playWalker{
		walker: w, variables: variables, written: written, ownRoles: dir.Join("roles"),
		out:   &play.Play{At: written.All.Span(), Name: written.Name, Dir: dir, Scope: variables},
		again: budget.New(playRepeats), done: map[roleRun]value.Truth{}, exhausted: map[roleRun]bool{}, handled: map[value.Path]bool{},
	}
	w.Plays = append(w.Plays, p.out)
	w.pluginSuppliers(dir)
	addImportVars(variables, imports)
	variables.AddVars(written.Prompts)
	p.target()
	w.played.Spend(playCost + len(p.out.Hosts))
	if w.replaying != nil {
		p.replay()
	} else {
		p.record(imports)
	}
}

func (p *playWalker) exposeRoles() {
	for _, entry := range p.written.Roles {
		p.expose(entry, nil, 0)
	}
}

// divideHosts works out the batches and classes of the play's hosts, which a replay does afresh.
func (p *playWalker) divideHosts() {
	p.tracking(nil, nil, func() { p.out.Serial = p.variables.RenderAt(p.variables.Root(), p.written.All.Get("serial")) })
	p.out.Classes = p.variables.Classes()
}

func (p *playWalker) body(imports []*playbook.Play) {
	at := p.inherit(position{frame: p.variables.Root()}, &p.written.Keys)
	at.tags = p.tags.add(at.tags, p.written.Tags)
	for _, imported := range imports {
		var ok bool
		keys := &playbook.Keys{When: imported.When, Tags: imported.Tags}
		if at, ok = p.enter(at, scope.Nested{Keys: keys}); !ok {
			return
		}
	}
	p.sections(at)
}

func (p *playWalker) sections(at position) {
	in := func(section play.Section) position { at.section = section; return at }
	p.gather(in(play.Gathering))
	p.tasks(in(play.PreTasks), p.written.PreTasks)
	for _, entry := range p.written.Roles {
		p.roleEntry(in(play.Roles), entry, nil)
	}
	p.tasks(in(play.MainTasks), p.written.Tasks)
	p.tasks(in(play.PostTasks), p.written.PostTasks)
	p.ended = false
	for i := 0; i < len(p.handlers); i++ { //nolint:intrange // a handler may include a role that has handlers of its own
		p.roleFile(p.handlers[i].at, p.handlers[i].entry, p.handlers[i].named)
	}
	p.tasks(in(play.Handlers), p.written.Handlers)
}

// target matches the play's pattern and loads its vars_files, either of which may refer to the other.
func (p *playWalker) target() {
	written := p.written.All.Get("hosts")
	early := strings.Contains(written.String(), "{{")
	if early {
		p.varsFiles()
	}
	pattern := p.variables.Pattern(written)
	matched := p.inventory.Match(pattern)
	p.out.Pattern, p.out.Matches, p.out.Undefined = pattern, matched.Matches, matched.Undefined
	p.out.MatchGap = matched.Gap
	p.out.Local = !slices.ContainsFunc(pattern.Each(), func(name value.Value) bool { return !scope.IsLocalName(name.KnownText()) })
	if p.recording != nil && len(matched.Hosts) > 0 {
		p.recording.limited = true
	}
	for _, host := range matched.Hosts {
		if p.limit(host) {
			p.out.Hosts = append(p.out.Hosts, host)
		}
	}
	p.runs = len(p.out.Hosts) > 0 || matched.Matches == value.Maybe || matched.Matches == value.Yes && len(matched.Hosts) == 0
	p.variables.Target(p.out.Hosts, p.out.Local)
	if !early {
		p.varsFiles()
	}
}

// varsFiles loads each member of vars_files, or the first that exists of a member that is a list.
func (p *playWalker) varsFiles() {
	for _, member := range p.written.All.Get("vars_files").Each() {
		for _, name := range p.variables.RenderAt(p.variables.Root(), member).Each() {
			entry := p.firstFile(name, p.out.Dir.Join("vars"), p.out.Dir)
			if entry.State == overlay.Missing {
				p.maySupply(gapOf(play.NeededVarsFile, name, notThere))
				continue
			}
			p.variables.AddVars(p.varsFile(entry, name, play.PlayVar))
			break
		}
	}
}

// varsFile loads a file that exists or may.
func (p *playWalker) varsFile(entry overlay.Entry, named value.Value, layer play.Layer) *playbook.Vars {
	p.VarsFiles = append(p.VarsFiles, entry.Path)
	if entry.State == overlay.Uncertain {
		p.gap(play.NeededVarsFile, named, entry.Reason)
		if other := p.out.Dir.ResolveHome(named); other != entry.Path {
			p.VarsFiles = append(p.VarsFiles, other)
		}
		return playbook.NewVars([]play.Var{load.Hidden(gapOf(play.NeededVarsFile, named, entry.Reason), layer)})
	}
	if entry.State == overlay.Directory {
		for _, file := range p.library.Files.VarsFiles(entry) {
			p.VarsFiles = append(p.VarsFiles, file.Path)
		}
	}
	return p.library.Vars(p.inv.Files, entry, layer)
}

func (p *playWalker) gather(at position) {
	wanted, policy := value.Yes, p.gathering
	switch written := p.written.All.Get("gather_facts"); {
	case written.IsSet():
		wanted = p.variables.RenderAt(at.frame, written).Truth()
	case policy.KnownText() == "explicit":
		wanted = value.No
	case policy.IsSet() && !policy.IsKnown():
		wanted = value.Maybe
	}
	fresh := len(p.out.Hosts) == 0 || slices.ContainsFunc(p.out.Hosts, func(host *play.Host) bool { return !p.gathered[host] })
	if wanted == value.No || policy.KnownText() == "smart" && !fresh {
		return
	}
	if wanted == value.Maybe {
		at.conditional, at.skippable = true, true
	}
	p.task(at, p.written.Gathering)
	for i := 0; len(p.out.Tasks) > 0 && !p.out.Tasks[0].Conditional && i < len(p.out.Hosts); i++ {
		p.gathered[p.out.Hosts[i]] = true
	}
}
