package walk

import (
	"fmt"
	"strings"

	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/config"
	"seamlint/parser/ansible/internal/jinja"
)

// tagSet is the tags of --tags or --skip-tags.
type tagSet struct {
	names   map[string]bool
	unknown bool
	// These say whether it holds the tags of those names, which are special.
	all, tagged, untagged bool
}

func newTagSet(lists []value.Value) tagSet {
	set := tagSet{names: map[string]bool{}}
	for _, list := range lists {
		for _, member := range list.Each() {
			for _, tag := range config.Split(play.Setting{Value: member}, ",") {
				name, known := tag.Text()
				set.names[name], set.unknown = true, set.unknown || !known || jinja.HasTemplate(name)
			}
		}
	}
	set.all, set.tagged, set.untagged = set.names["all"], set.names["tagged"], set.names["untagged"]
	return set
}

type tagFilter struct{ only, skip tagSet }

func (w *walker) tagFilter() tagFilter {
	read := func(given []value.Value, env, key string) tagSet {
		setting := w.option(env, "tags", key)
		if setting.Value.IsKnown() {
			given = append([]value.Value{setting.Value}, given...)
		}
		return newTagSet(given)
	}
	filter := tagFilter{read(w.inv.Options.Tags, "ANSIBLE_RUN_TAGS", "run"), read(w.inv.Options.SkipTags, "ANSIBLE_SKIP_TAGS", "skip")}
	if len(filter.only.names) == 0 {
		filter.only.names["all"], filter.only.all = true, true
	}
	return filter
}

// key is equal for filters that select the same, and empty for the default.
func (f tagFilter) key() string {
	if f.only.all && len(f.only.names) == 1 && len(f.skip.names) == 0 {
		return ""
	}
	return fmt.Sprintf("%#v", f)
}

// tagged sums up the tags that a task has and inherits, as far as the filter cares.
type tagged struct{ any, always, never, chosen, skipped, unknown bool }

func (f tagFilter) add(t tagged, lists []value.Value) tagged {
	for _, list := range lists {
		name, known := list.Text()
		if known && isPlainTag(name) {
			t = f.addName(t, name)
			continue
		}
		set := newTagSet([]value.Value{list})
		t.unknown = t.unknown || set.unknown
		for name := range set.names {
			t = f.addName(t, name)
		}
	}
	return t
}

func isPlainTag(name string) bool { return !strings.ContainsAny(name, ",{") }

func (f tagFilter) addName(t tagged, name string) tagged {
	t.any, t.always, t.never = true, t.always || name == "always", t.never || name == "never"
	t.chosen, t.skipped = t.chosen || f.only.names[name], t.skipped || f.skip.names[name]
	return t
}

// runs says whether the filter lets a task run.
func (f tagFilter) runs(t tagged) value.Truth {
	only, skip := f.only, f.skip
	chosen := value.TruthOf(t.always || t.chosen || !t.never && (only.all || only.tagged && t.any || only.untagged && !t.any))
	if chosen == value.No && (f.only.unknown || t.unknown && !only.all) {
		chosen = value.Maybe
	}
	skipped := value.TruthOf(t.skipped || skip.all && !t.always || skip.tagged && t.any || skip.untagged && !t.any)
	if skipped == value.No && (f.skip.unknown && t.any || t.unknown && len(skip.names) > 0) {
		skipped = value.Maybe
	}
	return chosen.And(skipped.Not())
}

// namesTags reports whether --tags is given, with nothing but names that tasks must carry.
func (f tagFilter) namesTags() bool {
	return !f.only.all && !f.only.tagged && !f.only.untagged && !f.only.unknown && !f.only.names["always"]
}
