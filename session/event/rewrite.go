package event

import (
	"encoding/json"
	"reflect"
)

// Rewrite returns a copy of body in which each field tagged `content` has been passed through text or raw.
// The rest is the event's shape: who called what, and what was decided. Empty fields are left empty.
func Rewrite(body Body, text func(string) string, raw func(json.RawMessage) json.RawMessage) Body {
	rewriter{text, raw}.copy(reflect.ValueOf(&body).Elem())
	return body
}

type rewriter struct {
	text func(string) string
	raw  func(json.RawMessage) json.RawMessage
}

// copy rewrites v in place, having first replaced whatever it points to with a copy.
func (r rewriter) copy(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			return
		}
		fresh := r.copyOf(v.Elem())
		if v.Kind() == reflect.Pointer {
			fresh = fresh.Addr()
		}
		v.Set(fresh)
	case reflect.Slice:
		if v.IsNil() || v.Type().Elem().Kind() != reflect.Struct {
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			r.copy(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			return
		}
		fresh := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			fresh.SetMapIndex(key, r.copyOf(value))
		}
		v.Set(fresh)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if _, isContent := field.Tag.Lookup("content"); isContent {
				r.content(value)
			} else if field.IsExported() {
				r.copy(value)
			}
		}
	}
}

func (r rewriter) copyOf(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	r.copy(fresh)
	return fresh
}

func (r rewriter) content(v reflect.Value) {
	switch {
	case v.Len() == 0:
	case v.Kind() == reflect.String:
		v.SetString(r.text(v.String()))
	default:
		v.SetBytes(r.raw(v.Bytes()))
	}
}
