package source

import (
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/internal/tomldoc"
)

// FindEntry looks an entry up by its name.
func FindEntry(text, key, name string) (at tomldoc.Path, entry bind.Table) {
	f, err := Parse("", text, false)
	if err != nil {
		return nil, nil
	}
	entries, _ := f.Entries(key)
	for i, entry := range entries {
		if table, _ := entry.(bind.Table); table[tomldoc.Spelling(table, "name")] == name {
			return EntryPath(key, i), table
		}
	}
	return nil, nil
}

// PutEntry touches only the keys that differ from the old entry, once settle has
// brought that into the form that Load gives.
func PutEntry[E any](text, key, name string, entry E, settle func(old *E)) (_ string, err error) {
	at, table := FindEntry(text, key, name)
	if at == nil {
		return tomldoc.Append(text, key, entry)
	}
	var old E
	_, bad := bind.Into(&old, table, nil)
	settle(&old)
	for _, f := range ChangedFields(old, entry, bad != nil) {
		if f.Omitted {
			text, err = tomldoc.Remove(text, at.With(f.Key))
		} else {
			text, err = tomldoc.Set(text, at.With(f.Key), f.Value)
		}
		if err != nil {
			break
		}
	}
	return text, err
}

// ChangedFields lists the fields of entry that differ from old, or all.
func ChangedFields[E any](old, entry E, all bool) []tomldoc.Field {
	var changed []tomldoc.Field
	before := tomldoc.Fields(old)
	for i, f := range tomldoc.Fields(entry) {
		if all || f.Omitted != before[i].Omitted || !f.Omitted && tomldoc.Inline(f.Value) != tomldoc.Inline(before[i].Value) {
			changed = append(changed, f)
		}
	}
	return changed
}

// RemoveEntry takes the entry of that name out of the text.
func RemoveEntry(text, key, name string) (string, error) {
	at, _ := FindEntry(text, key, name)
	if at == nil {
		return "", refusal.NotFound.Errorf("no such entry: %q", name)
	}
	return tomldoc.Remove(text, at)
}
