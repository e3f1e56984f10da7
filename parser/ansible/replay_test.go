package ansible

import (
	"fmt"
	"strings"
	"testing"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source/sourcetest"
	"seamlint/internal/value"
)

const replayed = `
-- hosts --
[web]
w1
w2
-- empty --
[web]
-- other/hosts --
[web]
w1 flavour=b
-- site.yml --
- hosts: localhost
  gather_facts: false
  tasks:
    - {command: "echo {{ word | default('none') }}", register: printed}
    - add_host: {name: late, groups: web}
- hosts: web
  gather_facts: false
  roles: [r, gone]
  tasks:
    - set_fact: {ansible_user: "{{ printed.stdout | default(word) }}"}
    - include_tasks: "{{ flavour | default('a') }}.yml"
    - {env_set: , when: "lookup('env', 'STAGE') == 'on'"}
    - {as_admin: , when: "ansible_port == 2222"}
    - {tagged: , tags: x}
-- a.yml --
- a:
-- b.yml --
- b:
-- roles/r/defaults/main.yml --
wanted: true
-- roles/r/tasks/main.yml --
- {r: , when: wanted | bool}
`

// echo is a controller on which a command prints its own text.
type echo struct {
	play.Outside
	ran []string
}

func (e *echo) Perform(_ *play.Task, args value.Value, _ value.Env) value.Value {
	e.ran = append(e.ran, args.String())
	return value.NewMap([]value.Entry{{Key: "stdout", Value: args.Get("_raw_params")}}, args.Span())
}

type command struct{ flags, stage, writes string }

func (c command) resolve(loader *Loader) (*play.Run, string) {
	inv, outside := invocation(c.flags), &echo{}
	inv.Outside, inv.Files = outside, overlay.New(loader.repo)
	if c.stage != "" {
		inv.Env = inv.Env.With(value.NewMap([]value.Entry{{Key: "STAGE", Value: value.Literal(c.stage)}}, inv.At))
	}
	if path, text, ok := strings.Cut(c.writes, "="); ok {
		inv.Files.Write(&overlay.Written{Path: value.RepoPath(path), Content: value.Literal(text)})
	}
	run := loader.Resolve(inv)
	shown := fmt.Sprint(modules(run), outside.ran, run.VarsFiles, len(run.Missing), len(run.Gaps))
	for _, p := range run.Plays {
		for _, host := range p.Hosts {
			for _, task := range p.Tasks {
				shown += fmt.Sprint(" ", host.Name, p.Login(host, task).User.Value, p.Exec(host, task).Become.Value)
			}
		}
	}
	return run, shown
}

func TestAnEarlierRunChangesNothing(t *testing.T) {
	commands := []command{
		{flags: "-i hosts"},
		{flags: "-i hosts -b -u admin"},
		{flags: "-i hosts -e word=hello"},
		{flags: "-i hosts -e wanted=no"},
		{flags: "-i hosts -e flavour=b"},
		{flags: "-i hosts -e ansible_port=2222"},
		{flags: "-i hosts -e ansible_connection=local"},
		{flags: "-i hosts -t x"},
		{flags: "-i hosts -l w1"},
		{flags: "-i hosts -l localhost"},
		{flags: "-i other/hosts"},
		{flags: "-i /absent"},
		{flags: "-i empty"},
		{flags: "-i empty -t x"},
		{flags: "-i empty -e wanted=no"},
		{flags: "-i hosts", stage: "off"},
		{flags: "-i hosts", writes: "a.yml=- generated:"},
		{flags: "-i hosts", writes: "roles/r/vars/main.yml=wanted: false"},
		{flags: "-i hosts", writes: "roles/gone/tasks/main.yml=- back:"},
		{flags: "-i hosts", writes: "group_vars/all.yml=wanted: false"},
	}
	repo := sourcetest.Repo(replayed)
	for _, second := range commands {
		_, want := second.resolve(NewLoader(repo))
		for _, first := range commands {
			loader := NewLoader(repo)
			first.resolve(loader)
			if _, got := second.resolve(loader); got != want {
				t.Errorf("%v after %v:\n got %s\nwant %s", second, first, got, want)
			}
		}
	}
}

func TestRunsThatReadTheSameShareTheirTasks(t *testing.T) {
	loader := NewLoader(sourcetest.Repo(replayed))
	first, _ := command{flags: "-i hosts"}.resolve(loader)
	second, _ := command{flags: "-i hosts -b -e word=hello"}.resolve(loader)
	if first.Plays[1].Tasks[0] != second.Plays[1].Tasks[0] {
		t.Error("the second run walked the playbook again")
	}
}

func TestTheControllerGetsEachRunsOwnArguments(t *testing.T) {
	repo := sourcetest.Repo(`
-- hosts --
w1
-- templates/list.j2 --
committed
-- note.txt --
committed
-- site.yml --
- hosts: localhost
  gather_facts: false
  tasks:
    - command: "echo {{ word | default('none') }} {{ lookup('env', 'STAGE') }} {{ lookup('file', 'note.txt') }}"
    - template: {src: list.j2, dest: list}
`)
	commands := []command{
		{flags: "-i hosts"},
		{flags: "-i hosts -e word=hello"},
		{flags: "-i hosts", stage: "on"},
		{flags: "-i hosts", writes: "note.txt=written"},
		{flags: "-i hosts", writes: "templates/list.j2=written"},
	}
	seen := map[string]bool{}
	for _, second := range commands {
		_, want := second.resolve(NewLoader(repo))
		if seen[want] {
			t.Errorf("%v changes no argument: %s", second, want)
		}
		seen[want] = true
		for _, first := range commands {
			loader := NewLoader(repo)
			earlier, _ := first.resolve(loader)
			later, got := second.resolve(loader)
			if got != want {
				t.Errorf("%v after %v:\n got %s\nwant %s", second, first, got, want)
			}
			if earlier.Plays[0].Tasks[0] != later.Plays[0].Tasks[0] {
				t.Errorf("%v after %v walked the playbook again", second, first)
			}
		}
	}
}

func TestAWrittenRoleComesBeforeACommittedOneFurtherAlongThePath(t *testing.T) {
	loader := NewLoader(sourcetest.Repo(site("roles: [r]") + file("ansible.cfg", "[defaults]\nroles_path=shared") +
		file("shared/r/tasks/main.yml", "- committed:")))
	for _, test := range [][2]string{{"", "committed"}, {"roles/r/tasks/main.yml=- written:", "written"}, {"", "committed"}} {
		if run, _ := (command{flags: "-i web,", writes: test[0]}).resolve(loader); modules(run) != test[1] {
			t.Errorf("with %q written, the role runs %q, want %q", test[0], modules(run), test[1])
		}
	}
}
