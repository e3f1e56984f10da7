package playbook

import (
	"fmt"
	"slices"
	"testing"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/internal/value/yamltree"
)

func parse(text string) (value.Value, *source.Error) {
	return yamltree.Parse(value.FileDoc(source.NewFile("tasks.yml", []byte(text))), yamltree.Ansible)
}

func TestSpellings(t *testing.T) {
	for written, want := range map[string]string{
		`ansible.builtin.apt: {name: git}`:                      `apt {name: git}`,
		`community.general.ufw: rule=allow`:                     `community.general.ufw {rule: allow}`,
		`wait_for: host={{ a | d("b c") }} msg='x y'`:           `wait_for {host: {{ a | d("b c") }}, msg: x y}`,
		`shell: A=1 make chdir=/src all`:                        `shell {chdir: /src, _raw_params: A=1 make  all}`,
		`{command: ls, args: {chdir: /tmp}}`:                    `command {chdir: /tmp, _raw_params: ls}`,
		`{with_items: [a], when: x, ping: }`:                    `ping {}`,
		`local_action: wait_for port=22`:                        `wait_for {port: 22}`,
		`local_action: {module: ansible.builtin.copy, dest: x}`: `copy {dest: x}`,
		`action: "{{ manager }} name=git"`:                      ` {name: git}`,
	} {
		tree, err := parse("- " + written)
		if err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		if task := ReadTasks(tree)[0]; task.Module+" "+task.Args.String() != want {
			t.Errorf("%s reads as %s %s, want %s", written, task.Module, task.Args, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("- hosts: a\n  roles: [{role: b, c: d}]\n  tasks:\n  - block: [{action: 'x a=\"b\" {{ c }}'}]\n- import_playbook: e f=g")
	f.Add("- local_action: {module: shell chdir=a \\ b}\n  loop_control: {loop_var: x}\n  with_dict: y")
	f.Fuzz(func(t *testing.T, text string) {
		KeyValues(value.Literal(text))
		tree, _ := parse(text)
		ReadPlays(tree)
		for _, task := range ReadTasks(tree) {
			if !task.IsBlock && task.Args.Kind() != value.Map {
				t.Errorf("%q gives arguments that are no map", text)
			}
		}
	})
}

func TestTablesOfEverySizeFindTheStrongestFirst(t *testing.T) {
	for _, size := range []int{3, indexedFrom - 1, indexedFrom, 100} {
		list := make([]play.Var, size)
		for i := range list {
			list[i].Name = fmt.Sprint("v", i%(size-1))
		}
		vars := NewVars(list)
		if got := vars.Find(nil, "v0"); !slices.Equal(got, []*play.Var{&list[size-1], &list[0]}) || vars.Find(nil, "other") != nil {
			t.Errorf("among %d variables, v0 is %v and other is %v", size, got, vars.Find(nil, "other"))
		}
	}
}
