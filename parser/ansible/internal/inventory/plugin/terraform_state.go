package plugin

import (
	"slices"
	"strings"

	"seamlint/internal/handoff/infra"
	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/inventory/listing"
)

var terraformState = row{
	names: "cloud.terraform.terraform_state", endings: "terraform_state", required: "backend_type backend_config|backend_config_files",
	read: readState,
}

var stateMachines = cloudRow{
	variables: stateVariables,
	// A host has a variable for each attribute of its resource.
	mayDefine: func(_ Source, name string) bool { return !strings.HasPrefix(name, "ansible_") },
	refuses:   stateRefuses,
	hostName: func(m *machine) value.Value {
		block := m.Resource.Block
		if len(m.hostnames("")) == 0 {
			return value.Literal(block.Type + "_" + block.Name)
		}
		return firstName(m.hostnames(""), func(entry value.Value, _ bool) value.Value {
			text := entry.KnownText()
			if tag, isTag := strings.CutPrefix(text, "tag:"); isTag {
				return tagHostName(m.Tags, tag)
			}
			if found, listed := m.vars.fields[text]; listed {
				return found
			}
			// It is literal text unless the resource has an attribute of that name.
			return m.Arg(text).OrOpaque(m.Resource.Address+": "+entry.String(), entry.Span())
		})
	},
}

const stateTypes = "aws_instance azurerm_virtual_machine azurerm_linux_virtual_machine azurerm_windows_virtual_machine google_compute_instance"

func readState(s Source) *listing.Listing {
	dir := localStateDir(s.Settings, s.Run.Dir)
	root := s.Run.Outside.ReadState(play.StateRead{At: s.at(), Dir: dir})
	machines, complete := s.Run.Outside.CloudHosts("")
	if dir != "" {
		machines = slices.DeleteFunc(slices.Clone(machines), func(m play.CloudHost) bool { return m.Resource.Block.Root != root })
	}
	l := stateMachines.listMachines(s, machines, complete)
	if root == nil {
		return l
	}
	for _, block := range root.Blocks {
		if mapsType(s, block.Type) && !slices.ContainsFunc(machines, func(m play.CloudHost) bool { return m.Resource.Block == block }) {
			l.Lose(block.Header, "the hosts that plugin "+s.Plugin+" makes of "+block.Address, "it is no machine that seamlint knows")
		}
	}
	return l
}

// localStateDir is the folder of the state that the plugin reads. With a remote backend it is unknown.
func localStateDir(settings value.Value, cwd value.Path) value.Path {
	state := settings.Dig("backend_config", "path")
	if path := resolve(cwd, state); settings.Get("backend_type").KnownText() == "local" && state.IsSet() && path != "" {
		return path.Dir()
	}
	return ""
}

// mapsType reports whether provider_mapping may name a resource type.
func mapsType(s Source, kind string) bool {
	return slices.ContainsFunc(s.Settings.Get("provider_mapping").Each(), func(mapping value.Value) bool {
		return slices.ContainsFunc(mapping.Get("types").Each(), func(named value.Value) bool { return play.MayBe(named, kind) })
	})
}

func stateVariables(m *machine) fields {
	vars := fields{"id": m.attribute("id"), "tags": m.Arg("tags")}
	switch m.Platform {
	case "aws":
		vars["tags"], vars["tags_all"] = labels(vars["tags"]), labels(m.Tags)
		for _, name := range []string{"public_ip", "public_dns", "private_ip", "private_dns", "instance_type"} {
			vars[name] = m.attribute(name)
		}
	case "azure":
		vars["tags"], vars["name"] = labels(m.Tags), m.name()
		vars["public_ip_address"], vars["private_ip_address"] = m.attribute("public_ip_address"), m.attribute("private_ip_address")
	default:
		vars["name"], vars["labels"] = m.name(), labels(m.Arg("labels"))
	}
	return vars
}

func stateRefuses(m *machine) *play.Exclusion {
	block, search := m.Resource.Block, m.Settings.Get("search_child_modules")
	switch {
	case !hasWord(stateTypes, block.Type) && !mapsType(m.Source, block.Type):
		refusal := m.refusal(m.Settings.Get("provider_mapping"), value.Value{}, "is of a type that the plugin does not list")
		refusal.Help = "add " + block.Type + " to provider_mapping"
		return refusal
	case isInModule(block) && (!search.IsSet() || search.Truth() == value.No):
		refusal := m.refusal(search, value.Value{}, "is in a child module")
		refusal.Help = "set search_child_modules: true"
		return refusal
	}
	return nil
}

func isInModule(block *infra.Block) bool { return strings.HasPrefix(block.Address, "module.") }
