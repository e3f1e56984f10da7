// Command lint is seamlint, a linter for the handoff from Terraform to Ansible.
package main

import (
	"os"
	"runtime"

	"seamlint/internal/cli"
	"seamlint/internal/rule"
	"seamlint/rules"
)

func main() {
	runtime.MemProfileRate = 0 // nothing reads the samples, which take a megabyte
	var set rule.Set
	rules.AddTo(&set)
	os.Exit(cli.Main(set))
}
