package rule

import (
	"slices"
	"sync"

	"seamlint/internal/handoff"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/result/coverage"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/source/seq"
)

// targets gives the things that rules look at one identity for all rules. It is safe for concurrent use.
type targets struct {
	mu       sync.Mutex
	launches []*handoff.Launch
	byLaunch memo.Once[map[*handoff.Launch]*coverage.Target]
	byKey    map[targetKey]*coverage.Target
}

type targetKey struct {
	at                source.Span
	name, environment string
}

func newTargets(launches []*handoff.Launch) *targets {
	return &targets{launches: launches, byKey: map[targetKey]*coverage.Target{}}
}

func (t *targets) of(key targetKey) *coverage.Target {
	if t.byKey[key] == nil {
		t.byKey[key] = &coverage.Target{Name: key.name, At: key.at, Environment: key.environment, Places: []source.Span{key.at}}
	}
	return t.byKey[key]
}

func (t *targets) ofPlace(name string, at source.Span) *coverage.Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.of(targetKey{at: at, name: name})
}

func (t *targets) ofRoot(root *handoff.Root) *coverage.Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	target := t.of(targetKey{at: root.At, name: root.Dir})
	target.IsRoot = true
	return target
}

func (t *targets) ofLaunch(launch *handoff.Launch) *coverage.Target {
	if target := t.byLaunch.Get(func() map[*handoff.Launch]*coverage.Target { return t.ofLaunches(t.launches...) })[launch]; target != nil {
		return target
	}
	return t.ofLaunches(launch)[launch] // it is not among the model's
}

// ofLaunches gives the ways to one command the same target, unless they are for different root modules.
func (t *targets) ofLaunches(launches ...*handoff.Launch) map[*handoff.Launch]*coverage.Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	byLaunch := map[*handoff.Launch]*coverage.Target{}
	places := map[*coverage.Target]*seq.Set[source.Span]{}
	for _, launch := range launches {
		key := targetKey{at: launch.At, name: launch.Title()}
		if len(launch.Roots) > 0 && launch.Rivals == nil {
			key.environment = launch.Roots[len(launch.Roots)-1].Dir
		}
		target := t.of(key)
		if places[target] == nil {
			places[target] = new(seq.Set[source.Span])
			places[target].Add(target.Places...)
		}
		places[target].Add(launch.Places()...)
		target.Places, byLaunch[launch] = places[target].Items, target
	}
	return byLaunch
}

// reach returns every machine, and the root modules whose machines no launch is for.
func (t *targets) reach(model *handoff.Model) (machines []coverage.Machine, unreached []*coverage.Target) {
	type block struct{ root, address string }
	blockOf := func(machine *cloud.Machine) block {
		return block{machine.Resource.Block.Root.Dir, machine.Resource.Block.Address}
	}
	tied := map[block]bool{}
	for _, launch := range slices.Concat(model.Launches, model.OnMachine) {
		for _, machine := range launch.Machines() {
			tied[blockOf(machine)] = true
		}
	}
	for _, root := range model.Roots {
		for _, machine := range root.Servers() {
			machines = append(machines, coverage.Machine{
				Address: machine.Resource.Address, At: machine.Resource.Block.Header, Root: t.ofRoot(root), Tied: tied[blockOf(machine)],
			})
		}
	}
	for _, root := range model.UnreachedRoots() {
		unreached = append(unreached, t.ofRoot(root))
	}
	return machines, unreached
}
