package plugin

import (
	"strings"

	"seamlint/internal/handoff/infra"
	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/inventory/listing"
	"seamlint/parser/ansible/internal/load"
)

var terraformProvider = row{names: "cloud.terraform.terraform_provider", read: readProvider}

// readProvider lists the ansible_host and ansible_group resources of each project.
func readProvider(s Source) *listing.Listing {
	settings, run, at := s.Settings, s.Run, s.at()
	l := &listing.Listing{}
	for _, project := range settings.Get("project_path").Or(value.NewText(".", at)).Each() {
		dir := resolve(run.Dir, project)
		if state := settings.Get("state_file"); state.IsSet() && state.KnownText() != "" {
			dir = resolve(dir, state).Dir()
		}
		root := run.Outside.ReadState(play.StateRead{At: at, Dir: dir})
		if root == nil || root.Incomplete {
			l.LoseVars(l.Lose(at, "the hosts of plugin "+s.Plugin, "the root module whose state it reads is not certain, or not wholly readable"))
		}
		if root != nil {
			addProviderResources(l, root, settings.Get("search_child_modules").Truth() != value.No)
		}
	}
	return l
}

// resolve returns the path that a setting names, which is empty when it is not known.
func resolve(dir value.Path, name value.Value) value.Path {
	if path := dir.ResolveHome(name); path.IsKnown() && !isTemplated(name) {
		return path
	}
	return ""
}

func isTemplated(v value.Value) bool { return strings.Contains(v.Skeleton(""), "{{") }

func addProviderResources(l *listing.Listing, root *infra.Root, searchModules bool) {
	for _, block := range root.Blocks {
		if block.Mode == infra.RemoteModule && searchModules && !strings.Contains(block.Type, "terraform-aws-modules/") {
			l.Lose(block.Header, "the hosts in module "+block.Name, "its source cannot be read")
		}
		if block.Mode != infra.Managed || block.Module != "" && !searchModules {
			continue
		}
		for _, resource := range block.Instances {
			switch block.Type {
			case "ansible_host":
				addProviderHost(l, resource)
			case "ansible_group":
				addProviderGroup(l, resource)
			}
		}
	}
}

// nameOf places a resource's name on its argument, wherever the text comes from.
func nameOf(resource *infra.Resource) value.Value {
	at := resource.ArgSpan("name").Or(resource.Block.Header)
	return resource.Arg("name").OrOpaque(resource.Address+".name", at).At(at)
}

func addProviderHost(l *listing.Listing, resource *infra.Resource) {
	host := listing.Host{Name: nameOf(resource), Several: resource.Block.Open}
	host.Vars = load.Definitions(resource.Arg("variables"), play.InventoryHostVar)
	l.Add(host)
	host.Vars = nil
	for _, group := range groupsIn(l, resource.Arg("groups")) {
		host.Group = group.Group
		l.Add(host)
	}
}

func addProviderGroup(l *listing.Listing, resource *infra.Resource) {
	group := l.Group(nameOf(resource))
	group.Vars = append(group.Vars, load.Definitions(resource.Arg("variables"), play.InventoryGroupVar)...)
	group.Children = append(group.Children, groupsIn(l, resource.Arg("children"))...)
}

func groupsIn(l *listing.Listing, names value.Value) []listing.Child {
	if names.IsOpen() {
		l.Lose(names.Span(), "a list of groups", "it is not wholly known")
	}
	var groups []listing.Child
	for _, name := range names.Each() {
		groups = append(groups, listing.Child{Group: l.Group(name), At: name.Span()})
	}
	return groups
}
