package walk

import (
	"slices"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/internal/value/yamltree"
	"seamlint/parser/ansible/internal/load"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

var (
	hostNameKeys = []string{"name", "hostname", "host"}
	groupKeys    = []string{"groups", "groupname", "group"}
)

func firstSet(args value.Value, keys []string) value.Value {
	for _, key := range keys {
		if entry, ok := args.Entry(key); ok {
			return entry.Value
		}
	}
	return args.Get(keys[0])
}

// maxAdded bounds the hosts that one add_host lists one by one.
const maxAdded = 4096

// runsFor says whether a task runs for a host, or for all of the play's when that is nil. Only its own condition
// can rule it out, since that of an include was evaluated earlier.
func (p *playWalker) runsFor(host *play.Host, at position, written *playbook.Task) value.Truth {
	runs := p.variables.HoldsFor(host, at.frame, written.When.Tests)
	inDoubt := at.skippable || at.mayHaveEnded || at.section == play.Handlers
	for when := at.when; when != nil && runs == value.Yes && !inDoubt; when = when.Outer {
		inDoubt = p.variables.HoldsFor(host, at.frame, when.Tests) != value.Yes
	}
	if inDoubt {
		return runs.And(value.Maybe)
	}
	return runs
}

func mayBeSkipped(task *play.Action) source.Gap {
	return source.Gap{At: task.At.FirstLine(), What: "the hosts that " + task.Module + " puts in a group", Reason: "it may be skipped"}
}

// addedHost is one turn of add_host.
type addedHost struct {
	args value.Value
	runs value.Truth
}

func (p *playWalker) addHosts(at position, task *play.Task, written *playbook.Task) {
	defer p.inventoryChanged()
	// All turns are rendered first, since each sees the inventory as it was before the task.
	turns, complete := p.addedHosts(at, task, written)
	for _, turn := range turns {
		if turn.runs != value.No {
			p.addHost(task, turn, !complete)
		}
	}
}

func (p *playWalker) addedHosts(at position, task *play.Task, written *playbook.Task) (turns []addedHost, complete bool) {
	if written.Loop == nil {
		args := p.variables.RenderAt(at.frame, written.Args)
		if firstSet(args, hostNameKeys).IsKnown() || len(p.out.Hosts) < 2 || len(p.out.Hosts) > maxAdded {
			return []addedHost{{args, p.runsFor(nil, at, written)}}, true
		}
		hosts := p.out.Hosts
		if !p.out.Serial.IsSet() { // it runs for the first host of each batch
			hosts = hosts[:1]
		}
		for _, host := range hosts {
			turns = append(turns, addedHost{p.variables.Render(host, task, written.Args), p.runsFor(host, at, written)})
		}
		return turns, true
	}
	items, complete := p.variables.Items(at.frame, written.Loop)
	if len(items) > maxAdded || !p.allow("hosts "+written.At.String(), len(items), nil) {
		items, complete = []value.Value{value.NewOpaque(written.Loop.Var, written.At)}, false
	}
	for _, item := range items {
		turn := at
		turn.frame = at.frame.WithItem(written.Loop, item)
		if runs := p.runsFor(nil, turn, written); runs != value.No {
			turns = append(turns, addedHost{p.variables.RenderAt(turn.frame, written.Args), runs})
		}
	}
	return turns, complete
}

func (p *playWalker) addHost(task *play.Task, turn addedHost, several bool) {
	args := turn.args
	name := firstSet(args, hostNameKeys)
	if !name.IsSet() || args.Kind() != value.Map {
		gap := source.Gap{At: args.Span().FirstLine(), What: "the host that add_host adds", Reason: "its name is not known"}
		p.mayAddHosts(gap)
		p.maySupply(gap)
		return
	}
	vars := slices.DeleteFunc(load.Definitions(args, play.InventoryHostVar), func(v play.Var) bool {
		return slices.Contains(hostNameKeys, v.Name) || slices.Contains(groupKeys, v.Name)
	})
	groups, listed := groupNames(firstSet(args, groupKeys)), p.inventory.Listed(name)
	if listed != nil && listed.MayBeAbsent == nil && turn.runs == value.Maybe {
		for i, group := range groups {
			groups[i] = p.inventory.Perhaps(group, mayBeSkipped(task.Action))
		}
	}
	host := p.inventory.AddHost(name, groups, vars)
	host.Several = host.Several || several
	if turn.runs == value.Yes {
		host.MayBeAbsent = nil
	} else if listed == nil {
		host.MayBeAbsent = new(mayBeSkipped(task.Action))
	}
	// The present play has its hosts' variables already, and a name that is not known may be any host's.
	for _, v := range vars {
		if v.Name != "" && (host.MayBeAnother() || slices.Contains(p.out.Hosts, listed)) {
			gap := source.Gap{At: v.At, What: "variable " + v.Name, Reason: "add_host may give it to this host"}
			p.scope.AddSupplier(scope.Supplier{Gap: gap, Names: v.Name})
		}
	}
}

// groupNames reads a list of names, each of which may be several with commas between.
func groupNames(groups value.Value) []value.Value {
	if strings.HasPrefix(groups.KnownText(), "[") { // before release 2.19, a template that prints a list gives one
		list, _ := yamltree.Parse(value.NewDoc(groups), yamltree.Ansible)
		groups = list.Or(groups)
	}
	var names []value.Value
	for _, list := range groups.Each() {
		for _, name := range list.Split(",") {
			if name = name.Trim(" \t\n"); name.Skeleton("x") != "" {
				names = append(names, name)
			}
		}
	}
	if groups.Kind() == value.List && groups.IsOpen() {
		return append(names, value.NewOpaque("group", groups.Span()))
	}
	return names
}

// grouping is the hosts that group_by surely, or else perhaps, puts in one group.
type grouping struct {
	key  string
	runs value.Truth
}

func (p *playWalker) groupBy(at position, task *play.Task, written *playbook.Task) {
	defer p.inventoryChanged()
	var order []grouping
	keys, members := map[string]value.Value{}, map[grouping][]*play.Host{}
	for _, host := range p.out.Hosts {
		if runs := p.runsFor(host, at, written); runs != value.No {
			key := p.groupKey(host, task)
			in := grouping{key.String(), runs}
			if members[in] == nil {
				order, keys[in.key] = append(order, in), key
			}
			members[in] = append(members[in], host)
		}
	}
	if len(order) == 0 {
		order, keys[""] = []grouping{{runs: value.Yes}}, p.groupKey(nil, task)
	}
	parents := groupNames(p.variables.Render(nil, task, task.Args.Get("parents")))
	for _, in := range order {
		for _, group := range append([]value.Value{keys[in.key]}, parents...) {
			if in.runs == value.Maybe {
				group = p.inventory.Perhaps(group, mayBeSkipped(task.Action))
			}
			p.inventory.AddToGroup(members[in], group)
		}
	}
}

// groupKey returns the group that group_by puts a host in.
func (p *playWalker) groupKey(host *play.Host, task *play.Task) value.Value {
	key := p.variables.Render(host, task, task.Args.Get("key")).OrOpaque("key", task.At)
	if text, known := key.Text(); known {
		return value.NewText(strings.ReplaceAll(text, " ", "-"), key.Span())
	}
	return key
}
