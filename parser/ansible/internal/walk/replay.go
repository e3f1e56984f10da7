package walk

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

// A repository starts one playbook in many places, with commands that differ in little that its tasks read.
// The first such run is recorded with all that it read. A later run that would give the same answers shares
// its tasks, and repeats only what they do to its own inventory and files.

// keptRecordings bounds the recordings that a run is compared with.
const keptRecordings = 16

type recordings struct {
	mu      sync.Mutex
	bySetup map[string][]*recording
}

type recording struct {
	scope     *scope.Run
	reads     scope.Reads
	footprint overlay.Footprint
	// argumentReads is what the arguments of its effects read. A run that differs only there renders them afresh.
	argumentReads scope.Reads
	plays         []*recordedPlay
	varsFiles     []value.Path
	// limit is the run's --limit, which matters only if it was applied to some host.
	limit   value.Value
	limited bool
	// tags is the run's filter, spelled out, or empty when it lets everything through.
	tags         string
	noTaskTagged bool
}

// recordedPlay is what the roles and tasks of one play came to.
type recordedPlay struct {
	start, end scope.Mark
	tasks      []*play.Task
	effects    []*recordedEffect
	gaps       []source.Gap
	missing    []play.Missing
}

// recordedEffect is a task that changes the inventory, or acts on the controller.
type recordedEffect struct {
	mark    scope.Mark
	at      position
	task    *play.Task
	written *playbook.Task
	// args is what a task on the controller was given, and files what rendering that asked for.
	args  value.Value
	files overlay.Footprint
}

// setup spells out what a run reads without asking its scope or its files. Not every run has one.
func (w *walker) setup() (string, bool) {
	shape, ok := w.inventory.Shape()
	if !ok {
		return "", false
	}
	given := []string{shape, string(w.inv.Dir), w.startAt, w.gathering.Skeleton("?"), fmt.Sprint(w.inv.Options.Partial, w.inv.Outside == nil)}
	for _, name := range w.inv.Options.Playbooks {
		given = append(given, string(w.inv.Dir.ResolveHome(name)))
	}
	for _, paths := range [][]value.Path{w.rolesPath, w.collectionsPath} {
		given = append(given, "and")
		for _, path := range paths {
			given = append(given, string(path))
		}
	}
	return strings.Join(given, "\xff"), true // no text holds this byte
}

// follow runs the playbooks, through a recording if one fits.
func (r *recordings) follow(w *walker) {
	setup, ok := w.setup()
	if !ok {
		w.playbooks()
		return
	}
	for _, earlier := range r.of(setup) {
		if earlier.fits(w) {
			w.replaying, w.sameArguments = earlier, w.scope.AnswersLike(earlier.scope, &earlier.argumentReads)
			w.scope.Follow(earlier.scope)
			w.playbooks()
			w.VarsFiles = append(w.VarsFiles, earlier.varsFiles...)
			w.NoTaskTagged = earlier.noTaskTagged
			return
		}
	}
	w.recording = &recording{scope: w.scope, limit: w.inv.Options.Limit, tags: w.tags.key()}
	w.tracking(&w.recording.reads, &w.recording.footprint, w.playbooks)
	w.recording.noTaskTagged = w.NoTaskTagged
	if !w.repeats.IsSpent() {
		w.recording.varsFiles = slices.Concat(w.VarsFiles, w.inventory.VarsFiles())
		r.keep(setup, w.recording)
	}
}

func (r *recording) fits(w *walker) bool {
	limit := w.inv.Options.Limit
	sameLimit := limit == r.limit || limit.IsKnown() && r.limit.IsKnown() && limit.String() == r.limit.String()
	return (sameLimit || !r.limited) && r.tags == w.tags.key() && w.scope.AnswersLike(r.scope, &r.reads) && r.footprint.Fits(w.inv.Files)
}

func (r *recordings) of(setup string) []*recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.bySetup[setup]
}

func (r *recordings) keep(setup string, recorded *recording) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bySetup == nil {
		r.bySetup = map[string][]*recording{}
	}
	earlier := r.bySetup[setup]
	r.bySetup[setup] = append([]*recording{recorded}, earlier[:min(len(earlier), keptRecordings-1)]...)
}

// tracking notes what work reads of the scope and of the files, or for nil notes nothing.
func (w *walker) tracking(reads *scope.Reads, footprint *overlay.Footprint, work func()) {
	defer w.inv.Files.Track(w.inv.Files.Track(footprint))
	defer w.scope.Track(w.scope.Track(reads))
	work()
}

// record runs the play's roles and tasks, and notes what they come to.
func (p *playWalker) record(imports []*playbook.Play) {
	gaps, missing := len(p.Gaps), len(p.Missing)
	p.exposeRoles()
	p.recorded.start = p.variables.Mark()
	p.divideHosts()
	p.body(imports)
	if p.recording != nil {
		recorded := p.recorded
		recorded.end, recorded.tasks = p.variables.Mark(), slices.Clip(p.out.Tasks)
		recorded.gaps, recorded.missing = slices.Clone(p.Gaps[gaps:]), slices.Clone(p.Missing[missing:])
		p.recording.plays = append(p.recording.plays, &recorded)
	}
}

// replay takes the play's tasks from the next play of the recording.
func (p *playWalker) replay() {
	recorded := p.replaying.plays[p.replayed]
	p.replayed++
	p.variables.Seek(recorded.start)
	p.divideHosts()
	for _, effect := range recorded.effects {
		p.variables.Seek(effect.mark)
		p.affect(effect)
	}
	p.variables.Seek(recorded.end)
	p.out.Tasks = recorded.tasks
	for _, gap := range recorded.gaps {
		p.addGap(gap)
	}
	for _, missing := range recorded.missing {
		p.addMissing(missing)
	}
}

// apply does what a task does to the inventory or on the controller, now and in every replay.
func (p *playWalker) apply(at position, task *play.Task, written *playbook.Task) {
	at.mayHaveEnded = p.mayHaveEnded
	effect := &recordedEffect{mark: p.variables.Mark(), at: at, task: task, written: written}
	p.recorded.effects = append(p.recorded.effects, effect)
	p.affect(effect)
}

// argumentsOf renders the arguments of a task on the controller, unless a recording holds them.
func (p *playWalker) argumentsOf(effect *recordedEffect) value.Value {
	switch {
	case p.recording != nil:
		p.tracking(&p.recording.argumentReads, &effect.files, func() { effect.args = p.arguments(effect.at, effect.task) })
	case !p.sameArguments || !effect.files.Fits(p.inv.Files):
		return p.arguments(effect.at, effect.task)
	}
	return effect.args
}
