package store

import (
	"reflect"
	"slices"
	"strings"

	"reasonix/agent/log/event"
)

// cleanText replaces invalid UTF-8 before encoding would, so that the event in
// memory equals the one read back later, and a restart sends the same prefix.
func cleanText(p event.Payload) event.Payload {
	clean := reflect.New(reflect.TypeOf(p)).Elem()
	clean.Set(reflect.ValueOf(p))
	for i := range clean.NumField() {
		if field := clean.Field(i); field.Kind() == reflect.String {
			field.SetString(strings.ToValidUTF8(field.String(), "\uFFFD"))
		}
	}
	if reply, ok := clean.Addr().Interface().(*event.Assistant); ok {
		reply.Calls = slices.Clone(reply.Calls)
		for i, call := range reply.Calls {
			reply.Calls[i].Arguments = strings.ToValidUTF8(call.Arguments, "\uFFFD")
		}
	}
	return clean.Interface().(event.Payload)
}
