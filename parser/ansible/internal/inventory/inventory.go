// Package inventory works out the hosts, groups and variables that a run's inventory sources give, and which
// hosts a pattern selects. It runs no script and no plugin.
package inventory

import (
	"slices"

	"seamlint/internal/budget"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/config"
	"seamlint/parser/ansible/internal/inventory/listing"
	"seamlint/parser/ansible/internal/load"
)

// Inventory is the inventory of one run. It is not safe for concurrent use.
type Inventory struct {
	*play.Inventory
	Missing []play.Missing
	Gaps    []source.Gap

	run   play.Invocation
	cfg   *play.Config
	cache *load.Cache
	// safeNames is set when force_valid_group_names has Ansible rename groups.
	safeNames bool

	hosts     map[string]*host  // by listing.Key
	groups    map[string]*group // by listing.Key
	hostOf    map[*play.Host]*host
	groupOf   map[*play.Group]*group
	members   map[membership]bool
	unnamed   []*play.Host // those whose names are not wholly known
	implicit  map[string]*play.Host
	runtime   *play.InventorySource
	hierarchy hierarchy
	files     varsFiles
}

type host struct {
	*play.Host
	direct []*group // without all and ungrouped
}

type group struct {
	*play.Group
	index    int
	parents  []link
	depth    int
	priority int
	perhaps  value.Value // see Inventory.Perhaps
}

// link is one group's place in another.
type link struct {
	parent *group
	at     source.Span
	source *play.InventorySource
}

// membership has either a host or a child.
type membership struct {
	group *group
	host  *host
	child *group
}

func newInventory(run play.Invocation, cfg *play.Config, cache *load.Cache) *Inventory {
	inv := &Inventory{
		Inventory: &play.Inventory{},
		run:       run,
		cfg:       cfg,
		cache:     cache,
		hosts:     map[string]*host{},
		groups:    map[string]*group{},
		hostOf:    map[*play.Host]*host{},
		groupOf:   map[*play.Group]*group{},
		members:   map[membership]bool{},
		implicit:  map[string]*play.Host{},
		files:     newVarsFiles(),
		hierarchy: hierarchy{lists: map[string][]*play.Group{}, steps: budget.New(maxAncestrySteps)},
	}
	renaming := config.Lookup(cfg, run, validGroupNamesOption).Value.KnownText()
	inv.safeNames = renaming != "" && renaming != "never" && renaming != "ignore"
	inv.group(value.Literal(listing.All))
	inv.group(value.Literal(listing.Ungrouped))
	return inv
}

// Finish drops what is needed only while hosts and groups may be added.
func (inv *Inventory) Finish() {
	inv.run.Outside, inv.members, inv.hostOf, inv.groupOf, inv.hierarchy = nil, nil, nil, nil, hierarchy{}
}

func (inv *Inventory) all() *group       { return inv.groups[listing.All] }
func (inv *Inventory) ungrouped() *group { return inv.groups[listing.Ungrouped] }

// group returns the group of a name, adding it if need be.
func (inv *Inventory) group(name value.Value) *group {
	if inv.safeNames {
		name = listing.SafeName(name, listing.Unsafe)
	}
	key := listing.Key(name)
	if g := inv.groups[key]; g != nil {
		g.At = g.At.Or(name.Span())
		return g
	}
	g := &group{Group: &play.Group{Name: key, Named: name, At: name.Span()}, index: len(inv.Groups), priority: 1}
	if !name.IsKnown() {
		g.Name = name.String()
		inv.LoseName(name, listing.UnknownName(name))
	}
	inv.groups[key], inv.groupOf[g.Group] = g, g
	inv.Groups = append(inv.Groups, g.Group)
	return g
}

// add adds a mention of a host. As in Ansible, only the first mention sets a port that follows the name.
func (inv *Inventory) add(mention listing.Host, from *play.InventorySource) *host {
	key := listing.Key(mention.Name)
	h := inv.hosts[key]
	if h == nil {
		h = &host{Host: &play.Host{Name: mention.Name, Source: from}}
		inv.hosts[key], inv.hostOf[h.Host] = h, h
		inv.Hosts = append(inv.Hosts, h.Host)
		if !mention.Name.IsKnown() {
			inv.unnamed = append(inv.unnamed, h.Host)
		}
		if port := mention.Port; port.IsSet() {
			h.Vars = []play.Var{{Name: "ansible_port", At: port.Span(), Value: port, Layer: play.InventoryHostVar}}
		}
	}
	if h.Vars == nil {
		h.Vars = slices.Clip(mention.Vars)
	} else {
		h.Vars = append(h.Vars, mention.Vars...)
	}
	h.Several = h.Several || mention.Several
	if mention.Resource != (value.Ref{}) {
		h.Resource = mention.Resource
	}
	return h
}

// join puts a host in a group. Ungrouped is worked out later, from the groups that a host is not in.
func (inv *Inventory) join(h *host, g *group) {
	if g == inv.ungrouped() || inv.members[membership{group: g, host: h}] {
		return
	}
	inv.members[membership{group: g, host: h}] = true
	g.Hosts = append(g.Hosts, h.Host)
	if g != inv.all() {
		h.direct = append(h.direct, g)
	}
}

func (inv *Inventory) adopt(child *group, place link) {
	if key := (membership{group: place.parent, child: child}); !inv.members[key] {
		inv.members[key] = true
		place.parent.Children = append(place.parent.Children, child.Group)
		child.parents = append(child.parents, place)
	}
}

// merge adds what a source declares.
func (inv *Inventory) merge(declared *listing.Listing, from *play.InventorySource) {
	inv.Include(declared.Unread)
	groups := make(map[*listing.Group]*group, len(declared.Groups))
	for _, mention := range declared.Groups {
		g := inv.group(mention.Name)
		groups[mention] = g
		g.Open = g.Open || mention.Open
		if mention.Keyed {
			g.Keyed, g.Prefix = true, mention.Prefix
		}
		for _, definition := range mention.Vars {
			if priority, ok := definition.Value.Int(); ok && definition.Name == "ansible_group_priority" {
				g.priority = priority
			}
			definition.Group = g.Name
			g.Vars = append(g.Vars, definition)
		}
	}
	for _, mention := range declared.Groups {
		for _, child := range mention.Children {
			inv.adopt(groups[child.Group], link{groups[mention], child.At, from})
		}
	}
	for _, mention := range declared.Hosts {
		if h := inv.add(mention, from); mention.Group != nil {
			inv.join(h, groups[mention.Group])
		}
	}
	from.Fault, from.Flaws, from.Excluded, from.MayDefine = declared.Fault, declared.Flaws, declared.Excluded, declared.MayDefine
	if declared.Fault != nil && !declared.Fault.Stray {
		declared.Fault.KeepsHosts = len(declared.Hosts) > 0
		inv.LoseAll(declared.Fault.Gap())
	}
	inv.Gaps = append(inv.Gaps, declared.Gaps...)
}

var localNames = []string{"localhost", "127.0.0.1", "::1"}

// Localhost returns the host that a name for the controller means: the one that is listed under that name or
// under another such name, or else the implicit one, which has no Source.
func (inv *Inventory) Localhost(name string) *play.Host {
	for _, candidate := range slices.Concat([]string{name}, localNames) {
		if h := inv.hosts[candidate]; h != nil {
			return h.Host
		}
	}
	if inv.implicit[name] == nil {
		inv.implicit[name] = &play.Host{
			Name:   value.Literal(name),
			Groups: []*play.Group{inv.all().Group},
			Vars: []play.Var{
				{Name: "ansible_connection", Value: value.Literal("local"), Layer: play.InventoryHostVar},
				{Name: "ansible_python_interpreter", Value: value.NewOpaque("ansible_playbook_python", source.Span{}), Layer: play.InventoryHostVar},
			},
		}
	}
	return inv.implicit[name]
}

// Listed returns the host of a name, or nil.
func (inv *Inventory) Listed(name value.Value) *play.Host {
	if h := inv.hosts[listing.Key(name)]; h != nil {
		return h.Host
	}
	return nil
}

// Perhaps returns the group for hosts that may or may not join another: its name may be that one's, or none.
func (inv *Inventory) Perhaps(name value.Value, gap source.Gap) value.Value {
	if !name.IsKnown() {
		return name
	}
	g := inv.runtimeGroup(name)
	if !g.perhaps.IsSet() {
		g.perhaps = value.NewOneOf("group", name.Span(), g.Named, value.Literal(""))
		inv.LoseName(g.Named, gap)
	}
	return g.perhaps
}

// AddHost does what add_host does.
func (inv *Inventory) AddHost(name value.Value, groups []value.Value, vars []play.Var) *play.Host {
	if inv.runtime == nil {
		inv.runtime = &play.InventorySource{Kind: play.RuntimeSource, Named: name}
		inv.Sources = append(inv.Sources, inv.runtime)
	}
	mention := listing.Host{Name: name}
	if listed := listing.HostList(name).Hosts; len(listed) == 1 && listed[0].Port.IsSet() {
		mention = listed[0]
	}
	mention.Vars = vars
	known := len(inv.Hosts)
	h := inv.add(mention, inv.runtime)
	wasUngrouped := len(inv.Hosts) == known && len(h.direct) == 0
	for _, named := range groups {
		inv.join(h, inv.runtimeGroup(named))
	}
	inv.place(h)
	switch ungrouped := inv.ungrouped(); {
	case len(h.direct) == 0 && !wasUngrouped:
		ungrouped.Hosts = append(ungrouped.Hosts, h.Host)
	case len(h.direct) > 0 && wasUngrouped:
		inv.pruneUngrouped()
	}
	return h.Host
}

// AddToGroup does what group_by does. With no hosts, the group is left open.
func (inv *Inventory) AddToGroup(hosts []*play.Host, group value.Value) {
	g := inv.runtimeGroup(group)
	g.Open = g.Open || len(hosts) == 0
	for _, member := range hosts {
		if h := inv.hostOf[member]; h != nil {
			inv.join(h, g)
			inv.place(h)
		}
		g.Open = g.Open || inv.hostOf[member] == nil || member.Several
	}
	inv.pruneUngrouped()
}

func (inv *Inventory) runtimeGroup(name value.Value) *group {
	g := inv.group(name)
	if g != inv.all() && len(g.parents) == 0 {
		inv.adopt(g, link{parent: inv.all()})
		g.depth = 1
	}
	return g
}

func (inv *Inventory) pruneUngrouped() {
	ungrouped := inv.ungrouped()
	ungrouped.Hosts = slices.DeleteFunc(ungrouped.Hosts, func(h *play.Host) bool { return len(inv.hostOf[h].direct) > 0 })
}
