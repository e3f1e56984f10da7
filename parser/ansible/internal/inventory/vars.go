package inventory

import (
	"maps"
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/inventory/listing"
	"seamlint/parser/ansible/internal/load"
)

// varsFiles remembers what was found in group_vars and host_vars.
type varsFiles struct {
	bases   []value.Path // of the sources
	folders map[folderKey]*varsFolder
	loaded  map[value.Path]bool
}

type folderKey struct {
	base  value.Path
	layer play.Layer
}

// varsFolder is one group_vars or host_vars directory.
type varsFolder struct {
	folderKey
	path   value.Path
	exists bool
	// isCopy is set when a step puts the whole folder there, so that its files are not known.
	isCopy bool
	// inexact holds the files written there under names that are not wholly known.
	inexact []*overlay.Written
	byName  map[string][]play.Var
}

func newVarsFiles() varsFiles {
	return varsFiles{folders: map[folderKey]*varsFolder{}, loaded: map[value.Path]bool{}}
}

// VarLayers returns the inventory's definitions for a host, weakest first, with those beside a playbook. A nil
// host gives the ones for all hosts. No layer is empty, and hosts share the layers that they have in common,
// which must not be changed.
func (inv *Inventory) VarLayers(host *play.Host, playbookDir value.Path) [][]play.Var {
	var layers [][]play.Var
	add := func(vars []play.Var) {
		if len(vars) > 0 {
			layers = append(layers, vars)
		}
	}
	groups := inv.Groups[:1]
	if host != nil && len(host.Groups) > 0 {
		groups = host.Groups
	}
	for _, g := range groups {
		add(g.Vars)
	}
	bases := inv.files.bases
	if playbookDir != "" {
		bases = append(slices.DeleteFunc(slices.Clone(bases), func(base value.Path) bool { return base == playbookDir }), playbookDir)
	}
	for _, tier := range [][]*play.Group{groups[:1], groups[1:]} {
		for _, base := range bases {
			folder := inv.folder(base, play.GroupVarsFile)
			for _, g := range tier {
				add(inv.varsIn(folder, g.Named))
			}
		}
	}
	if host == nil {
		return layers
	}
	add(host.Vars)
	for _, base := range bases {
		add(inv.varsIn(inv.folder(base, play.HostVarsFile), host.Name))
	}
	return layers
}

// VarsFiles returns the files that VarLayers has loaded so far, sorted.
func (inv *Inventory) VarsFiles() []value.Path { return slices.Sorted(maps.Keys(inv.files.loaded)) }

func (inv *Inventory) folder(base value.Path, layer play.Layer) *varsFolder {
	key := folderKey{base, layer}
	if folder := inv.files.folders[key]; folder != nil {
		return folder
	}
	folder := &varsFolder{folderKey: key, path: base.Join("group_vars")}
	if layer == play.HostVarsFile {
		folder.path = base.Join("host_vars")
	}
	if inv.run.Files.WritesUnder(folder.path) || !folder.path.IsKnown() {
		folder.inexact = slices.DeleteFunc(slices.Clone(inv.run.Files.Written()), func(file *overlay.Written) bool {
			return file.Path.IsKnown() || !file.Path.Under(folder.path)
		})
	}
	entry := inv.run.Files.Lookup(folder.path)
	folder.isCopy = inv.run.Files.WritesTree(folder.path)
	folder.exists = folder.isCopy || entry.State == overlay.Directory || len(folder.inexact) > 0 || inv.keptOutOfGit(entry, base, "")
	inv.files.folders[key] = folder
	return folder
}

// varsIn returns what a folder defines for one group or host.
func (inv *Inventory) varsIn(folder *varsFolder, name value.Value) []play.Var {
	if !folder.exists {
		return nil
	}
	key := listing.Key(name)
	vars, held := folder.byName[key]
	if held {
		return vars
	}
	vars = inv.findVars(folder, name)
	if folder.layer == play.GroupVarsFile {
		vars = slices.Clone(vars)
		for i := range vars {
			vars[i].Group = inv.groups[key].Name
		}
	}
	if folder.byName == nil {
		folder.byName = map[string][]play.Var{}
	}
	folder.byName[key] = vars
	return vars
}

// findVars loads the first file or directory that has the name, as Ansible does.
func (inv *Inventory) findVars(folder *varsFolder, name value.Value) []play.Var {
	uncertain := folder.isCopy
	stem := folder.path.Resolve(value.Concat(name.Span(), value.Literal("./"), name))
	for _, extension := range load.VarsExtensions {
		entry := inv.run.Files.Lookup(stem + value.Path(extension))
		if entry.State == overlay.File || entry.State == overlay.Directory || entry.IsUnreachable() {
			for _, file := range inv.cache.VarsFiles(entry) {
				inv.files.loaded[file.Path] = true
			}
			return inv.cache.Vars(entry, folder.layer)
		}
		uncertain = uncertain || inv.keptOutOfGit(entry, folder.base, extension) ||
			slices.ContainsFunc(folder.inexact, func(file *overlay.Written) bool {
				return file.Path.MayEqual(entry.Path) || file.Path.Dir().MayEqual(entry.Path)
			})
	}
	if !uncertain {
		return inv.possibleVars(folder, name)
	}
	return []play.Var{load.Unreadable(folder.path.Base()+"/"+name.String(), name.Span(), folder.layer)}
}

// possibleVars returns, with unknown values, what the files define that a partly unknown name may turn out to have.
func (inv *Inventory) possibleVars(folder *varsFolder, name value.Value) []play.Var {
	if name.IsKnown() || listing.MeantAsAddress(name) {
		return nil
	}
	var vars []play.Var
	for _, entry := range inv.run.Files.Lookup(folder.path).Children() {
		stem := entry.Path.Base()
		if extension := path.Ext(stem); slices.Contains(load.VarsExtensions, extension) {
			stem = strings.TrimSuffix(stem, extension)
		}
		if entry.Path.IsKnown() && (stem == listing.All || !play.MayBe(name, stem)) {
			continue
		}
		for _, definition := range inv.cache.Vars(entry, folder.layer) {
			definition.Value = value.NewOpaque("whether "+name.String()+" is "+stem, name.Span())
			vars = append(vars, definition)
		}
	}
	return vars
}

// keptOutOfGit reports whether git ignores an absent path in particular, which shows that people make it. A
// rule that covers everything of its kind under base, such as *.json, shows nothing.
func (inv *Inventory) keptOutOfGit(entry overlay.Entry, base value.Path, extension string) bool {
	name, inside := entry.Path.InRepo()
	if entry.State != overlay.Uncertain || !inside {
		return false
	}
	repo := inv.run.Files.Repo
	other, _ := base.Join("any" + extension).InRepo()
	return (repo.Ignored(name) || repo.IgnoredAsDir(name)) && !repo.Ignored(other)
}
