package scope

import (
	"slices"

	"seamlint/parser/ansible/internal/playbook"
)

// indexedFrom is the number of tables from which a stack is searched through an index.
const indexedFrom = 256

// stack is tables of variables, weakest first. A play with many roles costs no more to search than one with few.
type stack struct {
	tables  []*playbook.Vars
	login   []*playbook.Vars // those of them that may affect the login, which are few
	holders map[string][]int // the tables that define each name
	indexed int
}

func (s *stack) push(vars *playbook.Vars) {
	if s.tables = append(s.tables, vars); vars.AffectsLogin {
		s.login = append(s.login, vars)
	}
}

// search adds the definitions of a name, strongest first.
func (s *stack) search(found *definitions, depth int32) {
	tables := s.tables
	if playbook.MayAffectLogin(found.name.Text) {
		tables = s.login
	}
	if len(tables) < indexedFrom {
		for i := len(tables) - 1; i >= 0; i-- {
			if tables[i].MayDefine(found.name) && !found.settled() {
				found.search(tables[i], depth)
			}
		}
		return
	}
	s.index()
	holders := s.holders[found.name.Text]
	holders = holders[max(0, len(holders)-maxDefinitions):]
	if hiders := s.holders[""]; len(hiders) > 0 {
		holders = append(slices.Clone(holders), hiders[len(hiders)-1])
		slices.Sort(holders)
	}
	for _, position := range slices.Backward(holders) {
		found.add(s.tables[position], depth)
	}
}

// cutTo makes the stack the lowest tables of another.
func (s *stack) cutTo(other *stack, size stackSize) {
	s.tables, s.login = other.tables[:size.tables], other.login[:size.login]
}

type stackSize struct{ tables, login int }

func (s *stack) size() stackSize { return stackSize{len(s.tables), len(s.login)} }

func (s *stack) index() {
	if s.holders == nil {
		s.holders = map[string][]int{}
	}
	for ; s.indexed < len(s.tables); s.indexed++ {
		for _, definition := range s.tables[s.indexed].List {
			s.holders[definition.Name] = append(s.holders[definition.Name], s.indexed)
		}
	}
}
