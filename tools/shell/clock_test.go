package shell

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"reasonix/tools/egress"
)

func TestTheClockStandsWhileAnyConnectionWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, expired := time.Now(), make(chan time.Duration)
		c := startClock(time.Minute, func() { expired <- time.Since(began) })
		permit := c.around(func(_ context.Context, to egress.Endpoint, _ bool) error {
			<-time.After(time.Duration(to.Port) * time.Hour)
			return nil
		})
		<-time.After(time.Second)
		var waits sync.WaitGroup
		for hours := range uint16(3) {
			waits.Go(func() { permit(t.Context(), egress.Endpoint{Port: hours}, false) })
		}
		if after, stood := <-expired, c.stop(); after != 2*time.Hour+time.Minute || stood != 2*time.Hour {
			t.Errorf("it ran out after %v, and stood for %v", after, stood)
		}
		waits.Wait()
	})
}

func TestWithoutASandboxEachCommandCrosses(t *testing.T) {
	if !commandAction("ls", false, false).Crosses || commandAction("ls", true, false).Crosses || commandAction("ls", false, true).Crosses {
		t.Error("only a restricted preset that nothing enforces should make a command cross")
	}
}
