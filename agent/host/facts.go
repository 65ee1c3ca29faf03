package host

import (
	"reasonix/agent/workspace/memory"
	"reasonix/tools/disk/document"
)

// Memory is what the agent knows in a workspace before a conversation starts.
type Memory struct {
	// Off says that REASONIX_MEMORY has switched every source off.
	Off          bool
	Facts        []memory.Fact
	Instructions []memory.Instruction
	Problems     []document.Problem
}

// Memory lists a workspace's facts and standing instructions. While the settings
// are broken it lists only the facts, which do not depend on them.
func (h *Host) Memory(workspace string) (Memory, error) {
	p, err := h.project(workspace)
	if err != nil {
		return Memory{}, err
	}
	m := Memory{Off: memory.Off()}
	m.Facts, m.Problems = p.memory().List()
	if s, err := h.setup(workspace, ""); err == nil {
		standing := s.instructions()
		m.Instructions, m.Problems = standing.Files, append(m.Problems, standing.Problems...)
	}
	return m, nil
}

// Fact reads one memory. With no scope, the project's comes before the global one.
func (h *Host) Fact(workspace string, scope memory.Scope, name string) (memory.Fact, error) {
	p, err := h.project(workspace)
	if err != nil {
		return memory.Fact{}, err
	}
	fact, err := p.memory().Read(scope, name)
	return fact, err
}

// SaveFact writes a memory in place of any of its name and scope. Conversations
// hear of it at their next turn.
func (h *Host) SaveFact(workspace string, fact memory.Fact) error {
	p, err := h.project(workspace)
	if err == nil {
		_, err = p.memory().Save(fact)
	}
	return err
}

// DeleteFact removes a memory for good.
func (h *Host) DeleteFact(workspace string, scope memory.Scope, name string) error {
	p, err := h.project(workspace)
	if err == nil {
		err = p.memory().Delete(scope, name)
	}
	return err
}
