package doctor

import (
	"context"
	"fmt"

	"reasonix/agent/storage"
)

func space(ctx context.Context, disk storage.Disk) Check {
	u, err := disk.Measure(ctx)
	if err != nil {
		return Check{"disk", Warning, err.Error(), "Check that the Reasonix home can be read."}
	}
	detail := fmt.Sprintf("%d MB of the cap of %d MB: checkpoints %d, conversations' /tmp %d, package caches %d", u.Total()>>20, u.Cap>>20, u.Checkpoints>>20, u.Tmp>>20, u.Caches>>20)
	detail += fmt.Sprintf("; outside it, kept work %d, indexes %d", u.Kept>>20, u.Indexes>>20)
	if u.Work > u.Cap {
		return Check{"disk", Warning, detail, "What undo holds of your own work stays for 30 days, even past the cap. Raise checkpoints.max_mb, so that caches have room."}
	}
	if u.Total() > u.Cap {
		return Check{"disk", Warning, detail, "A running Reasonix reclaims the excess once no command is using it. End long-running jobs, leave `reasonix serve` running, or raise checkpoints.max_mb."}
	}
	return Check{"disk", OK, detail, ""}
}
