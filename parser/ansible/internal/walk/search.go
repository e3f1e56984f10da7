package walk

import (
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/config"
	"seamlint/parser/ansible/internal/scope"
)

const (
	fromCollection = "it comes from a collection that is not in the repository"
	fromGalaxy     = "it comes from Galaxy"
)

var collectionName = lazyre.New(`^\w+\.\w+(\.\w+)+$`)

func isCollectionName(name string) bool {
	return path.Ext(name) != "" && !source.IsYAML(name) && collectionName.MatchString(name)
}

type roleKey struct {
	name            string
	playDir, parent value.Path
}

// findRole returns a role, or else nil and what the search for it met.
func (p *playWalker) findRole(named value.Value, parent *role) (*role, overlay.Entry) {
	name, known := named.Text()
	if !known || name == "" {
		return nil, overlay.Entry{Reason: "its name is not known"}
	}
	key := roleKey{name: name, playDir: p.out.Dir}
	if parent != nil {
		key.parent = parent.Dir.Dir()
	}
	if found := p.roles[key]; found != nil {
		return found, overlay.Entry{}
	}
	entry := p.committedRole(name, key.parent)
	if entry.State != overlay.Directory {
		entry = scope.FirstOf(p.inv.Files, p.rolePaths(named, key.parent), overlay.Directory)
	}
	if entry.State != overlay.Directory {
		return nil, entry
	}
	if dir, _ := entry.Path.InRepo(); p.library.Repo.InSubmodule(dir) && len(p.inv.Files.ChildPaths(entry.Path)) == 0 {
		return nil, overlay.Entry{Path: entry.Path, Reason: "it is in a submodule"}
	}
	// Every name for a role leads to one record of it.
	byDir := roleKey{parent: entry.Path}
	found := p.roles[byDir]
	if found == nil {
		found = p.loadRole(path.Base(name), entry.Path)
		p.roles[byDir] = found
	}
	p.roles[key] = found
	return found, entry
}

// committedRole is the short way to a role with a plain name, in the folders of roles that nothing has written to.
func (p *playWalker) committedRole(name string, beside value.Path) overlay.Entry {
	if strings.ContainsAny(name, ".$~{") || name[0] == '/' || p.written.All.Get("collections").IsSet() {
		return overlay.Entry{}
	}
	for _, dir := range p.roleFolders(make([]value.Path, 0, 4), beside) {
		if !dir.IsKnown() || p.inv.Files.WritesUnder(dir) {
			break
		}
		found := p.shared.committed.Get(roleKey{name: name, parent: dir}, func() value.Path {
			if inRepo, inside := dir.Join(name).InRepo(); !inside || !p.library.Repo.IsDir(inRepo) {
				return ""
			}
			return dir.Join(name)
		})
		if found != "" {
			return overlay.Entry{Path: found, State: overlay.Directory}
		}
	}
	return overlay.Entry{}
}

// roleFolders appends the folders that are meant for roles.
func (p *playWalker) roleFolders(dirs []value.Path, beside value.Path) []value.Path {
	dirs = append(dirs, p.ownRoles)
	for _, dir := range p.rolesPath {
		if !isStock(dir) {
			dirs = append(dirs, dir)
		}
	}
	if beside != "" {
		dirs = append(dirs, beside)
	}
	return dirs
}

// rolePaths lists the places of a role, in the order in which Ansible tries them.
func (p *playWalker) rolePaths(named value.Value, beside value.Path) []value.Path {
	name := named.KnownText()
	if isCollectionName(name) {
		return append(p.inCollections(p.out.Dir, name, "roles"), p.ownRoles.Join(name))
	}
	var paths []value.Path
	for _, collection := range p.written.All.Get("collections").Each() {
		if full := collection.KnownText() + "." + name; isCollectionName(full) {
			paths = append(paths, p.inCollections(p.out.Dir, full, "roles")...)
		}
	}
	for _, dir := range append(p.roleFolders(nil, beside), p.out.Dir, p.inv.Dir) {
		paths = append(paths, config.Resolve(dir, named))
	}
	return paths
}

// isStock reports whether a directory is one where ansible-galaxy installs roles by default.
func isStock(dir value.Path) bool {
	return dir == value.Home+"/.ansible/roles" || dir == "/usr/share/ansible/roles" || dir == "/etc/ansible/roles"
}

var collectionsOption = config.Option{
	Env:  []string{"ANSIBLE_COLLECTIONS_PATHS", "ANSIBLE_COLLECTIONS_PATH"},
	Keys: []config.Key{{Section: "defaults", Name: "collections_paths"}, {Section: "defaults", Name: "collections_path"}},
}

// inCollections lists the places of a collection's role or playbook, which may be in the repository's own.
func (w *walker) inCollections(playDir value.Path, name, kind string) []value.Path {
	parts := strings.Split(name, ".")
	member := path.Join(kind, path.Join(parts[2:]...))
	var paths []value.Path
	for _, root := range append([]value.Path{playDir.Join("collections")}, w.collectionsPath...) {
		if root.Base() != "ansible_collections" {
			root = root.Join("ansible_collections")
		}
		paths = append(paths, root.Join(path.Join(parts[0], parts[1], member)))
	}
	for _, dir := range w.galaxy.collections(parts[0] + "." + parts[1]) {
		paths = append(paths, dir.Join(member))
	}
	return paths
}

// missingRole records a role that was not found. It is Missing only when nothing may install it.
func (p *playWalker) missingRole(at position, named value.Value, entry overlay.Entry, excuse string) {
	name := named.KnownText()
	requirements := slices.Concat(p.galaxy.requirementsNear(p.out.Dir), p.galaxy.requirementsNear(p.inv.Dir))
	switch {
	case name == "":
	case isCollectionName(name):
		entry = overlay.Entry{Reason: fromCollection}
	case strings.Contains(name, ".") && !strings.Contains(name, "/"), strings.Contains(name, "://"),
		slices.ContainsFunc(requirements, func(text string) bool { return mentions(text, path.Base(name)) }),
		len(requirements) > 0 && slices.ContainsFunc(p.rolesPath, isStock):
		entry = overlay.Entry{Reason: fromGalaxy}
	case seq.Every(p.rolesPath, isStock) && p.option("ANSIBLE_ROLES_PATH", "defaults", "roles_path").IsWritten():
		excuse = "roles_path names only folders outside the repository"
	case p.namesCollections(at):
		excuse = "it may come from one of the collections that its play or role names"
	}
	p.unresolved(play.NeededRole, named, entry, excuse)
}

func (p *playWalker) namesCollections(at position) bool {
	if inside := at.frame.Role(); inside != nil {
		if r := p.roles[roleKey{parent: inside.Dir}]; r != nil && r.Collections.IsSet() {
			return true
		}
	}
	return p.written.All.Get("collections").IsSet()
}
