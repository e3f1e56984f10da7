package github

import "seamlint/internal/value"

// addToAgent follows an action that makes a key available to every later ssh.
func addToAgent(s stepRun) {
	s.run.Program(s.step, "ssh-add", value.NewOpaque("the action's key", s.step.At))
}

// installKey follows shimataro/ssh-key-action, which writes a key, and perhaps a configuration, to ~/.ssh.
func installKey(s stepRun) {
	folder := value.Home.Join(".ssh")
	s.run.TempFile(folder.Resolve(s.with["name"].Or(value.Literal("id_rsa"))), s.with["key"].OrOpaque("key", s.step.At))
	if config := s.with["config"]; config.IsSet() {
		s.run.TempFile(folder.Join("config"), config)
	}
	recordHostKeys(s)
}
