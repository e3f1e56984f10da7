package playbook

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
	"seamlint/parser/ansible/internal/load"
)

// Vars is an indexed set of definitions. A nil Vars is empty.
type Vars struct {
	List []play.Var // weakest first
	// Hidden is the last definition that has no name, and so may be of any variable.
	Hidden *play.Var
	// AffectsLogin is set when it may define a variable that says where, or as whom, tasks run.
	AffectsLogin bool

	names   []uint64         // a bit for each name, which rules most others out without a search
	last    map[string]int32 // positions count from 1; nil in a small table
	earlier []int32
}

// Name is the name of a variable, ready to be looked for in many tables.
type Name struct {
	Text string
	hash uint32
}

var nameSeed = maphash.MakeSeed()

// NameOf prepares a name.
func NameOf(text string) Name { return Name{text, uint32(maphash.String(nameSeed, text))} }

// MayDefine reports whether the table may hold a name, or something that cannot be read.
func (v *Vars) MayDefine(name Name) bool {
	return v != nil && (*v.wordOf(name)&name.bits() != 0 || v.Hidden != nil)
}

func (v *Vars) wordOf(name Name) *uint64 { return &v.names[int(name.hash>>6)&(len(v.names)-1)] }

func (n Name) bits() uint64 { return 1 << (n.hash % 64) }

// MayAffectLogin reports whether a variable of this name may say where, or as whom, tasks run.
func MayAffectLogin(name string) bool { return name == "" || strings.HasPrefix(name, "ansible_") }

// indexedFrom is the size from which a table is searched through a map.
const indexedFrom = 16

// NewVars indexes definitions, and keeps the slice.
func NewVars(list []play.Var) *Vars {
	if len(list) == 0 {
		return nil
	}
	vars := &Vars{List: list, names: make([]uint64, 1<<bits.Len(uint(len(list)/2)))}
	if len(list) >= indexedFrom {
		vars.last, vars.earlier = make(map[string]int32, len(list)), make([]int32, len(list))
	}
	for i := range list {
		name := list[i].Name
		hashed := NameOf(name)
		*vars.wordOf(hashed) |= hashed.bits()
		vars.AffectsLogin = vars.AffectsLogin || MayAffectLogin(name)
		if vars.last != nil {
			vars.earlier[i], vars.last[name] = vars.last[name], int32(i+1)
		}
		if name == "" {
			vars.Hidden = &list[i]
		}
	}
	return vars
}

// Find appends the definitions of a name, strongest first.
func (v *Vars) Find(found []*play.Var, name string) []*play.Var {
	for i := len(v.List) - 1; i >= 0 && v.last == nil; i-- {
		if v.List[i].Name == name {
			found = append(found, &v.List[i])
		}
	}
	for position := v.last[name]; position > 0; position = v.earlier[position-1] {
		found = append(found, &v.List[position-1])
	}
	return found
}

// VarsOf indexes the definitions in a Map, or in a list of maps.
func VarsOf(written value.Value, layer play.Layer) *Vars {
	var list []play.Var
	for _, mapping := range written.Each() {
		if jinja.IsTemplate(mapping) {
			list = append(list, load.Unreadable("variables", mapping.Span(), layer))
		}
		list = append(list, load.Definitions(mapping, layer)...)
	}
	return NewVars(list)
}
