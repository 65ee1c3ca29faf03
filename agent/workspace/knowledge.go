package workspace

import (
	"reasonix/agent/workspace/memory"
	"reasonix/tools/disk/document"
)

// Knowledge is what the agent knows in a workspace before a conversation starts.
type Knowledge struct {
	// Off says that REASONIX_MEMORY has switched every source off.
	Off          bool
	Facts        []memory.Fact
	Instructions []memory.Instruction
	Problems     []document.Problem
}

// Knowledge lists the facts and standing instructions. While the settings are broken
// it lists only the facts, which do not depend on them.
func (w *Workspace) Knowledge() Knowledge {
	known := Knowledge{Off: memory.Off()}
	known.Facts, known.Problems = w.Memory().List()
	if s, err := w.Setup(); err == nil {
		standing := s.Instructions()
		known.Instructions, known.Problems = standing.Files, append(known.Problems, standing.Problems...)
	}
	return known
}
