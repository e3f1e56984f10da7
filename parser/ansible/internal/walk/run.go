// Package walk follows a run of ansible-playbook through its playbooks, roles and task files, in order.
package walk

import (
	"cmp"
	"slices"

	"seamlint/internal/budget"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/config"
	"seamlint/parser/ansible/internal/inventory"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

// walker is one run in progress.
type walker struct {
	*play.Run
	inv       play.Invocation
	library   *playbook.Library
	galaxy    *Galaxy
	shared    *Shared
	inventory *inventory.Inventory
	scope     *scope.Run

	rolesPath, collectionsPath []value.Path
	gathering                  value.Value // the policy
	tags                       tagFilter
	startAt                    string
	limit                      func(*play.Host) bool
	gathered                   map[*play.Host]bool
	roles                      map[roleKey]*role
	exposedIn                  map[*role]*playWalker  // the last play that was shown a role's variables
	active                     map[string]bool        // the files and roles that are being followed
	followedIn                 map[string]*playWalker // the last play that followed each; see allow
	repeats, played            *budget.Budget
	noted                      map[source.Gap]bool

	// At most one of recording and replaying is set.
	recording, replaying *recording
	replayed             int // plays
	sameArguments        bool
}

// Shared is what runs leave for later ones. Its zero value is ready, and it is safe for concurrent use.
type Shared struct {
	roles       memo.Map[roleKey, *role]
	committed   memo.Map[roleKey, value.Path] // see committedRole
	configs     config.Cache
	recordings  recordings
	definitions memo.Once[*definitionIndex] // held apart, since a finished run keeps it
}

// Resolve works out what an invocation would do.
func Resolve(inv play.Invocation, library *playbook.Library, galaxy *Galaxy, shared *Shared) *play.Run {
	cfg := shared.configs.Find(inv)
	hosts := inventory.Load(inv, cfg, library.Files)
	w := &walker{
		Run: &play.Run{Config: cfg, Inventory: hosts.Inventory, Missing: slices.Clone(hosts.Missing)},
		inv: inv, library: library, galaxy: galaxy, shared: shared, inventory: hosts,
		startAt:    inv.Options.StartAtTask.KnownText(),
		gathered:   map[*play.Host]bool{},
		roles:      map[roleKey]*role{},
		exposedIn:  map[*role]*playWalker{},
		active:     map[string]bool{},
		played:     budget.New(maxPlayed),
		repeats:    budget.New(runRepeats),
		followedIn: map[string]*playWalker{},
		noted:      map[source.Gap]bool{},
	}
	w.scope = scope.NewRun(inv, cfg, hosts, library, w.extraVars())
	w.tags = w.tagFilter()
	w.NoTaskTagged = len(inv.Options.Tags) > 0 && w.tags.namesTags()
	w.rolesPath = config.SearchPath(cfg, inv, w.option("ANSIBLE_ROLES_PATH", "defaults", "roles_path"), "roles")
	w.collectionsPath = config.SearchPath(cfg, inv, config.Lookup(cfg, inv, collectionsOption), "collections")
	w.gathering = w.option("ANSIBLE_GATHERING", "defaults", "gathering").Value
	w.Forks = w.scope.Forks()
	w.LimitMatches = w.applyLimit()
	if w.LimitMatches == value.No && len(hosts.Hosts) == 0 {
		w.LimitMatches = value.Maybe
		w.LimitGap = source.Gap{At: w.inv.Options.Limit.Span().Or(w.inv.At), What: "the hosts that --limit selects", Reason: "the inventory lists none yet"}
	}
	shared.recordings.follow(w)
	w.scope.Finish()
	w.VarsFiles = append(w.VarsFiles, hosts.VarsFiles()...)
	slices.Sort(w.VarsFiles)
	w.VarsFiles = slices.Compact(w.VarsFiles)
	w.Gaps = append(slices.Clone(hosts.Gaps), w.Gaps...)
	w.Needs = w.needs()
	return w.Run
}

func (w *walker) playbooks() {
	for _, name := range w.inv.Options.Playbooks {
		entry := w.findPlaybook(w.inv.Dir, name)
		w.Playbooks = append(w.Playbooks, entry)
		w.playbook(entry, name, nil)
	}
}

// applyLimit works out which hosts --limit lets through, and says whether it matches any.
func (w *walker) applyLimit() value.Truth {
	pattern := w.inv.Options.Limit
	w.limit = func(*play.Host) bool { return true }
	if !pattern.IsSet() {
		return value.Yes
	}
	matched := w.inventory.Match(pattern)
	allowed := make(map[*play.Host]bool, len(matched.Hosts))
	for _, host := range matched.Hosts {
		allowed[host] = true
		if host.Source == nil { // the implicit localhost is one host, under any of its names
			allowed[w.inventory.Localhost("localhost")], allowed[w.inventory.Localhost("127.0.0.1")] = true, true
		}
	}
	if matched.Matches != value.Maybe || len(allowed) > 0 {
		w.limit = func(host *play.Host) bool { return allowed[host] }
	}
	w.LimitGap = matched.Gap
	return matched.Matches
}

func (w *walker) inventoryChanged() {
	w.scope.InventoryChanged()
	w.applyLimit()
}

// once reports whether something is noted for the first time.
func (w *walker) once(note source.Gap) bool {
	seen := w.noted[note]
	w.noted[note] = true
	return !seen
}

func gapOf(what play.Needed, named value.Value, reason string) source.Gap {
	return source.Gap{At: named.Span(), What: string(what) + " " + named.String(), Reason: reason}
}

func (w *walker) gap(what play.Needed, named value.Value, reason string) {
	w.addGap(gapOf(what, named, reason))
}

func (w *walker) addGap(gap source.Gap) {
	if w.once(gap) {
		w.Gaps = append(w.Gaps, gap)
	}
}

func (w *walker) addMissing(missing play.Missing) {
	if w.once(source.Gap{At: missing.Named.Span(), What: string(missing.Path)}) {
		w.Missing = append(w.Missing, missing)
	}
}

const notThere = "it is not there"

// unresolved records why a name gave nothing to read. An excuse keeps what is absent from being Missing.
func (w *walker) unresolved(what play.Needed, named value.Value, entry overlay.Entry, excuse string) {
	reason := excuse
	if entry.State == overlay.Uncertain {
		reason = entry.Reason
	} else if entry.State != overlay.Missing {
		reason = "it cannot be read"
	}
	if entry.State == overlay.Missing && excuse == "" {
		w.addMissing(play.Missing{What: what, Named: named, Path: entry.Path})
	} else {
		w.gap(what, named, reason)
	}
	if w.scope != nil { // which starts once the extra variables are read
		w.unreadSupplier(what, named, cmp.Or(reason, notThere))
	}
}

func (w *walker) option(env, section, key string) play.Setting {
	return config.Lookup(w.Config, w.inv, config.Option{Env: []string{env}, Keys: []config.Key{{Section: section, Name: key}}})
}

// firstFile returns the first of the files that a name has under each directory.
func (w *walker) firstFile(name value.Value, dirs ...value.Path) overlay.Entry {
	paths := make([]value.Path, len(dirs))
	for i, dir := range dirs {
		paths[i] = dir.ResolveHome(name)
	}
	return scope.FirstOf(w.inv.Files, paths, overlay.File)
}
