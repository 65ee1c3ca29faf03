package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/mcp/internal/schema"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

const (
	// maxListed bounds each list, and so ends one whose pages never do.
	maxListed      = 2000
	maxDescription = 2000
	listTimeout    = 30 * time.Second
	// extrasTimeout is how long prompts and resources may keep tools waiting.
	extrasTimeout = 5 * time.Second
)

// catalog is what a server offers. Its slices are replaced, never changed.
type catalog struct {
	Tools     []toolSpec `json:"tools,omitempty"`
	Prompts   []Prompt   `json:"prompts,omitempty"`
	Resources []Resource `json:"-"`
}

// toolSpec is a tool under the server's own name for it.
type toolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema"`
	hints
}

type hints struct {
	ReadOnly    bool `json:"readOnly,omitempty"`
	Destructive bool `json:"destructive,omitempty"`
}

func (s *supervisor) snapshot() catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog
}

// tool finds a tool by the model's name for it.
func (s *supervisor) tool(name string) (toolSpec, bool) {
	for _, spec := range s.snapshot().Tools {
		if qualify(s.Name, spec.Name) == name {
			return spec, true
		}
	}
	return toolSpec{}, false
}

// relist brings the catalog up to date, connecting first if need be.
func (s *supervisor) relist(ctx context.Context) error {
	conn, err := s.connection(ctx)
	if err != nil {
		return err
	}
	return s.list(ctx, conn)
}

// list reads the catalog. The tools are published first, since a conversation
// may be waiting for them.
func (s *supervisor) list(ctx context.Context, conn *connection) error {
	s.listing.Lock()
	defer s.listing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	offers := cmp.Or(conn.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	found, err := listTools(ctx, conn, offers)
	if err != nil {
		return phrase.Errorf("list its tools: %w", err)
	}
	c := s.snapshot()
	c.Tools = slices.DeleteFunc(found, s.leavesOut)
	s.publish(c)

	ctx, cancel = context.WithTimeout(ctx, extrasTimeout)
	defer cancel()
	var extras sync.WaitGroup
	extras.Go(func() {
		c.Prompts = listExtra(s, offers.Prompts != nil, conn.session.Prompts(ctx, nil), s.promptOf, c.Prompts)
	})
	c.Resources = listExtra(s, offers.Resources != nil, conn.session.Resources(ctx, nil), s.resourceOf, c.Resources)
	extras.Wait()
	s.publish(c)
	s.writeCache(c)
	return nil
}

// listTools also asks a server that advertises nothing, as hand-written ones do,
// and takes its refusal for an empty list.
func listTools(ctx context.Context, conn *connection, offers *sdk.ServerCapabilities) ([]toolSpec, error) {
	if offers.Tools == nil && (offers.Prompts != nil || offers.Resources != nil) {
		return nil, nil
	}
	found, err := collect(conn.session.Tools(ctx, nil), specOf)
	if err != nil && (offers.Tools != nil || ctx.Err() != nil || conn.failure() != nil) {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b toolSpec) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(found, func(a, b toolSpec) bool { return a.Name == b.Name }), nil
}

// listExtra lists prompts or resources. A server whose tools work is worth having
// even when that fails, so the failure goes to its log and the old list stays.
func listExtra[In, Out any](s *supervisor, offered bool, pages iter.Seq2[*In, error], convert func(*In) Out, old []Out) []Out {
	if !offered {
		return nil
	}
	found, err := collect(pages, convert)
	if err != nil {
		fmt.Fprintf(&s.stderr, "reasonix: %s\n", describe(err))
		if len(found) == 0 {
			return old
		}
	}
	return found
}

func (s *supervisor) publish(c catalog) {
	s.mu.Lock()
	same := s.listed && reflect.DeepEqual(s.catalog, c)
	s.mu.Unlock()
	if !same {
		s.update(func() { s.catalog, s.listed = c, true })
	}
}

func collect[In, Out any](pages iter.Seq2[*In, error], convert func(*In) Out) ([]Out, error) {
	var all []Out
	for item, err := range pages {
		if err != nil || len(all) == maxListed {
			return all, err
		}
		if item != nil {
			all = append(all, convert(item))
		}
	}
	return all, nil
}

func specOf(tool *sdk.Tool) toolSpec {
	spec := toolSpec{
		Name:        tool.Name,
		Description: document.Clip(cmp.Or(tool.Description, tool.Title, tool.Name), maxDescription),
		Schema:      schema.Portable(tool.InputSchema),
	}
	if notes := tool.Annotations; notes != nil {
		spec.Destructive = notes.DestructiveHint != nil && *notes.DestructiveHint
		spec.ReadOnly = notes.ReadOnlyHint && !spec.Destructive
	}
	return spec
}
