package scope

import (
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// anyHost is the name of the host in view, when that is not one known host.
var anyHost = &value.Symbol{Name: "inventory_hostname"}

// magic returns a variable that Ansible itself defines, or Absent.
func (v *view) magic(name string) value.Value {
	host, role := v.host.host, v.place.frame.role
	switch {
	case name == "playbook_dir":
		return v.play.dir.Value()
	case name == "role_path" && role != nil:
		return role.Dir.Value()
	case name == "role_name" && role != nil:
		return value.Literal(role.Name)
	case name == "groups":
		return v.play.run.groupsValue()
	case name == "group_names" && host != nil && v.strict:
		return v.groupNames()
	case name == "inventory_hostname" && host == nil:
		return value.NewUnknown(anyHost, source.Span{})
	case name == "inventory_hostname":
		return host.Name
	case name == "inventory_dir" || name == "inventory_file":
		return v.inventoryPath(name)
	case (name == "ansible_play_hosts" || name == "ansible_play_hosts_all") && len(v.play.hosts) > 0 && v.jinja.Spend(len(v.play.hosts)):
		return hostNames(v.play.hosts, v.play.run.inventory.OpenGroups)
	}
	return value.Value{}
}

func (v *view) inventoryPath(name string) value.Value {
	if read := v.play.run.reads; read != nil {
		read.sourcePaths = true
	}
	var from *play.InventorySource
	if sources := v.play.run.inventory.Sources; v.host.host != nil {
		from = v.host.host.Source
	} else if len(sources) == 1 {
		from = sources[0]
	}
	switch {
	case from == nil || from.Entry.Path == "":
		return value.Value{}
	case name == "inventory_dir":
		return from.Entry.Path.Dir().Value()
	}
	return from.Entry.Path.Value()
}

func hostNames(hosts []*play.Host, open bool) value.Value {
	names := make([]value.Value, len(hosts))
	for i, host := range hosts {
		names[i], open = host.Name, open || host.Several
	}
	if open {
		return value.NewList(names, source.Span{}).Opened()
	}
	return value.NewList(names, source.Span{})
}

func (r *Run) groupsValue() value.Value {
	if r.groups.IsSet() {
		return r.groups
	}
	members := map[*play.Group][]*play.Host{}
	for _, host := range r.inventory.Hosts {
		for _, group := range host.Groups {
			members[group] = append(members[group], host)
		}
	}
	open := r.inventory.OpenGroups
	for _, group := range r.inventory.Groups {
		open = open || group.Open
	}
	entries := make([]value.Entry, len(r.inventory.Groups))
	for i, group := range r.inventory.Groups {
		mayHoldMore := r.inventory.OpenGroups || group.Open || open && (len(group.Children) > 0 || group.Name == "all")
		entries[i] = value.Entry{Key: group.Name, At: group.At, Value: hostNames(members[group], mayHoldMore)}
	}
	if r.groups = value.NewMap(entries, source.Span{}); r.inventory.OpenGroups {
		r.groups = r.groups.Opened()
	}
	return r.groups
}

// Lookup implements jinja.Names.
func (v *view) Lookup(plugin string, term value.Value, at source.Span) value.Value {
	name, known := term.Text()
	switch {
	case plugin == "env" && known:
		return v.environment(name, at)
	case plugin == "vars" && known:
		return v.Variable(name, at)
	case plugin == "file":
		if entry := v.play.Find(v.place.frame, "files", term); entry.State == overlay.File {
			if text := entry.Content(); v.jinja.SpendOn(text) {
				return text.Trim("\n")
			}
		}
	}
	return value.Value{}
}

func (v *view) environment(name string, at source.Span) value.Value {
	run := v.play.run
	set := run.inv.Env.Get(name)
	if run.reads != nil {
		run.reads.env[name] = set
	}
	switch {
	case name == "PWD":
		return run.inv.Dir.Value()
	case set.IsSet():
		return set
	case name == "HOME":
		return value.Home.Value()
	}
	return value.NewOpaque("$"+name, at)
}

// Find looks for a file that a task names, as Ansible does under files, templates or vars. It returns the
// first that exists, or else the first that may.
func (p *Play) Find(frame *Frame, kind string, name value.Value) overlay.Entry {
	var paths []value.Path
	frame.eachRole(func(role *Role) {
		paths = append(paths, role.Dir.Join(kind).ResolveHome(name), role.Dir.ResolveHome(name))
	})
	if file := name.Span().Path(); file != "" && frame.via != nil {
		paths = append(paths, value.RepoPath(file).Dir().ResolveHome(name))
	}
	return FirstOf(p.run.inv.Files, append(paths, p.dir.Join(kind).ResolveHome(name), p.dir.ResolveHome(name)), overlay.File)
}

// FirstOf returns the first path that holds what is wanted, or else the first that may. Failing both, it
// returns the first path as Missing.
func FirstOf(files *overlay.View, paths []value.Path, wanted overlay.State) overlay.Entry {
	for _, path := range paths {
		if !files.Holds(path) {
			continue
		}
		if entry := files.Lookup(path); entry.State == wanted {
			return entry
		}
	}
	for _, path := range paths {
		if entry := files.Lookup(path); entry.State == overlay.Uncertain {
			return entry
		}
	}
	return overlay.Entry{Path: paths[0], State: overlay.Missing}
}
