// Live tries Reasonix against real models: the providers' probes, and then a few small
// tasks through the binary that it is given. It spends money; see docs/models.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/log/usage"
	"reasonix/providers"
	_ "reasonix/providers/anthropic"
	"reasonix/providers/catalogue"
	_ "reasonix/providers/openai"
	"reasonix/providers/probe"
	_ "reasonix/providers/responses"
)

// timeLimit is for one probe or task.
const timeLimit = 5 * time.Minute

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Getenv, os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "live:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, getenv func(string) string, out io.Writer) error {
	if len(args) != 1 {
		return errors.New("give the path of the reasonix binary")
	}
	binary, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	list := targets(getenv)
	if len(list) == 0 {
		return errors.New("there is nothing to try; set a vendor's key, such as DEEPSEEK_API_KEY, or LIVE_URL to a server's address")
	}
	failed := 0
	for _, target := range list {
		failed += try(ctx, binary, target, out)
	}
	if failed > 0 {
		return fmt.Errorf("%d failed", failed)
	}
	return nil
}

// targets lists the address in LIVE_URL or, without one, each vendor whose key is set.
func targets(getenv func(string) string) (list []probe.Target) {
	add := func(name, kind, address, model, key string) {
		list = append(list, probe.Target{Kind: kind, Config: providers.Config{Name: name, BaseURL: address, Model: model, APIKey: key, Vision: catalogue.Find(address, model).Vision}})
	}
	if address := getenv("LIVE_URL"); address != "" {
		add("live", cmp.Or(getenv("LIVE_KIND"), "openai"), address, cmp.Or(getenv("LIVE_MODEL"), "local"), getenv("LIVE_KEY"))
		return list
	}
	for _, preset := range catalogue.Presets() {
		if key := getenv(preset.KeyEnv); key != "" {
			add(preset.Name, preset.Kind, preset.BaseURL, preset.Models[0], key)
		}
	}
	return list
}

// try prints a line for each probe and task, and returns how many failed.
func try(ctx context.Context, binary string, target probe.Target, out io.Writer) (failed int) {
	fmt.Fprintf(out, "%s/%s (%s)\n", target.Name, target.Model, target.Kind)
	passed, all := 0, event.Totals{}
	line := func(name string, work func(context.Context, func(event.Request)) error) {
		ctx, cancel := context.WithTimeout(ctx, timeLimit)
		defer cancel()
		var totals event.Totals
		switch err := work(ctx, func(r event.Request) { totals.Add(r); all.Add(r) }); {
		case errors.Is(err, probe.ErrSkipped):
			fmt.Fprintf(out, "  skip  %s\n", name)
		case err != nil:
			failed++
			fmt.Fprintf(out, "  FAIL  %-36s %s\n        %v\n", name, figures(totals), err)
		default:
			passed++
			fmt.Fprintf(out, "  ok    %-36s %s\n", name, figures(totals))
		}
	}
	for _, p := range probe.All {
		line(p.Name, func(ctx context.Context, count func(event.Request)) error {
			target.Counted = func(u providers.Usage) {
				count(event.Request{Usage: u, CostUSD: usage.ListPrice(catalogue.Find(target.BaseURL, target.Model), time.Now()).Cost(u)})
			}
			return p.Run(ctx, target)
		})
	}
	for _, t := range tasks {
		line("task: "+t.name, func(ctx context.Context, count func(event.Request)) error { return t.run(ctx, binary, target, count) })
	}
	fmt.Fprintf(out, "  %d of %d succeeded; %s\n", passed, passed+failed, figures(all))
	return failed
}

func figures(t event.Totals) string {
	if t.Requests == 0 {
		return ""
	}
	return fmt.Sprintf("%6d tokens in, %4s cached, %s", t.Prompt, i18n.Percent(t.HitRate()), i18n.English.Cost(t))
}
