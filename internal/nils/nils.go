// Package nils makes a nil pointer inside an interface count as nil, which in Go it does not.
package nils

import "reflect"

// Is reports whether value is nil, or an interface around a nil pointer.
func Is[T any](value T) bool { return isNil(reflect.ValueOf(&value).Elem()) }

func isNil(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Interface:
		return value.IsNil() || isNil(value.Elem())
	case reflect.Pointer:
		return value.IsNil()
	default:
		return false
	}
}

// IsEmpty is Is, and also holds for a pointer to a zero value: a construct that no constructor has filled in.
func IsEmpty[T any](value T) bool {
	return Is(value) || reflect.Indirect(reflect.ValueOf(value)).IsZero()
}

// Plain returns props in which every interface around a nil pointer is a plain nil. It copies the slices, maps and
// pointers on the way to one, so the caller's props stay as they are.
func Plain[T any](props T) T {
	if value, changed := plain(reflect.ValueOf(&props).Elem()); changed {
		reflect.ValueOf(&props).Elem().Set(value)
	}
	return props
}

// plain does not look behind an interface, where CDK's objects are.
func plain(value reflect.Value) (result reflect.Value, changed bool) {
	switch value.Kind() {
	case reflect.Interface:
		return reflect.Zero(value.Type()), !value.IsNil() && isNil(value)
	case reflect.Pointer:
		if target, changed := plain(value.Elem()); changed {
			return copyOf(target).Addr(), true
		}
	case reflect.Struct:
		return plainStruct(value)
	case reflect.Slice:
		return plainSlice(value)
	case reflect.Map:
		return plainMap(value)
	}
	return value, false
}

func copyOf(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}

func plainStruct(value reflect.Value) (_ reflect.Value, changed bool) {
	for i := range value.NumField() {
		if !value.Field(i).CanInterface() {
			continue
		}
		if field, differs := plain(value.Field(i)); differs {
			value, changed = copyOf(value), true
			value.Field(i).Set(field)
		}
	}
	return value, changed
}

func plainSlice(value reflect.Value) (_ reflect.Value, changed bool) {
	for i := range value.Len() {
		if element, differs := plain(value.Index(i)); differs {
			if !changed {
				value, changed = reflect.AppendSlice(reflect.Zero(value.Type()), value), true
			}
			value.Index(i).Set(element)
		}
	}
	return value, changed
}

func plainMap(value reflect.Value) (_ reflect.Value, changed bool) {
	if value.Type().Elem().Kind() == reflect.String {
		return value, false
	}
	copied := reflect.MakeMapWithSize(value.Type(), value.Len())
	for key, element := range value.Seq2() {
		if other, differs := plain(element); differs {
			element, changed = other, true
		}
		copied.SetMapIndex(key, element)
	}
	return copied, changed
}
