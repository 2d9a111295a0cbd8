"""Java's collections, with the Python methods that py4j adds to them."""
# ruff: noqa: N802, N815  (Java names the methods)

from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSequence
from typing import Any, Self

from sparring.plugins.py4j_bots.objects import JavaError, JavaObject, refusing


class JavaCollection(JavaObject):
    """What lists, deques, sets and maps share."""

    _items: Any

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return refusing(f"{type(self).__name__}.{name}")

    def size(self) -> int:
        return len(self._items)

    def isEmpty(self) -> bool:
        return not self._items

    def clear(self) -> None:
        self._items.clear()

    def contains(self, item: object) -> bool:
        return item in self._items

    def toArray(self) -> list[Any]:
        return list(self._items)

    def iterator(self) -> "JavaIterator":
        return JavaIterator(self.toArray())

    def toString(self) -> str:
        return f"[{', '.join(map(str, self.toArray()))}]"

    def clone(self) -> Self:
        return type(self)(self)  # type: ignore[call-arg]


def items_of(collection: Any) -> list[Any]:
    """The items of a collection, Java's or Python's. A number is a capacity, and gives none."""
    if isinstance(collection, JavaCollection):
        return collection.toArray()
    return [] if isinstance(collection, int) else list(collection)


class JavaIterator(JavaObject):
    """java.util.Iterator"""

    def __init__(self, items: list[Any]) -> None:
        self._rest = items[::-1]

    def hasNext(self) -> bool:
        return bool(self._rest)

    def next(self) -> Any:
        if not self._rest:
            raise StopIteration
        return self._rest.pop()

    def __iter__(self) -> Self:
        return self

    __next__ = next
    remove = refusing("Iterator.remove")


class ArrayDeque(JavaCollection):
    """To py4j this is no Python collection: it has no length, and is true even when empty."""

    def __init__(self, items: Any = ()) -> None:
        self._items = items_of(items)

    def addFirst(self, item: Any) -> None:
        self._items.insert(0, item)

    def addLast(self, item: Any) -> None:
        self._items.append(item)

    def offerFirst(self, item: Any) -> bool:
        self._items.insert(0, item)
        return True

    def offer(self, item: Any) -> bool:
        self._items.append(item)
        return True

    def addAll(self, items: Any) -> bool:
        self._items += (added := items_of(items))
        return bool(added)

    def peekFirst(self) -> Any:
        return self._items[0] if self._items else None

    def peekLast(self) -> Any:
        return self._items[-1] if self._items else None

    def pollFirst(self) -> Any:
        return self._items.pop(0) if self._items else None

    def pollLast(self) -> Any:
        return self._items.pop() if self._items else None

    def getFirst(self) -> Any:
        return self._filled()[0]

    def getLast(self) -> Any:
        return self._filled()[-1]

    def removeFirst(self) -> Any:
        return self._filled().pop(0)

    def removeLast(self) -> Any:
        return self._filled().pop()

    def remove(self, *item: Any) -> Any:
        return self.removeFirstOccurrence(*item) if item else self.removeFirst()

    def removeFirstOccurrence(self, item: Any) -> bool:
        if found := item in self._items:
            self._items.remove(item)
        return found

    def descendingIterator(self) -> JavaIterator:
        return JavaIterator(self._items[::-1])

    def _filled(self) -> Any:
        if not self._items:
            raise JavaError("NoSuchElementException: the collection is empty.")
        return self._items

    add = offerLast = offer
    push, pop, poll, peek, element = addFirst, removeFirst, pollFirst, peekFirst, getFirst


class LinkedList(ArrayDeque, MutableSequence[Any]):
    """Any list. Where a method of Python's lists has a Java method's name, py4j takes Python's."""

    def get(self, index: int) -> Any:
        return self._items[self._checked(index)]

    def set(self, index: int, item: Any) -> Any:
        old, self._items[index] = self.get(index), item
        return old

    def add(self, *place_and_item: Any) -> Any:
        if len(place_and_item) == 1:
            return self.offer(*place_and_item)
        return self.insert(*place_and_item)

    def indexOf(self, item: Any) -> int:
        return self._items.index(item) if item in self._items else -1

    def equals(self, other: object) -> bool:
        return isinstance(other, LinkedList) and self._items == other._items

    def insert(self, index: int, item: Any) -> None:
        self._items.insert(index, item)

    def pop(self, index: int = -1) -> Any:
        return self._items.pop(index)

    def remove(self, item: Any) -> None:
        self._items.remove(item)

    def sort(self) -> None:
        self._items.sort(key=lambda it: it.ordinal() if isinstance(it, JavaObject) else it)  # type: ignore[attr-defined]

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.toArray())

    def __getitem__(self, index: Any) -> Any:
        return LinkedList(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __setitem__(self, index: Any, item: Any) -> None:
        self._items[index] = item

    def __delitem__(self, index: Any) -> None:
        del self._items[index]

    def __add__(self, other: Iterable[Any]) -> "LinkedList":
        return LinkedList([*self, *other])

    def __repr__(self) -> str:
        return repr(self._items)

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self._items):
            raise JavaError(f"IndexOutOfBoundsException: index {index}, size {len(self._items)}.")
        return index

    index, extend, __eq__ = indexOf, ArrayDeque.addAll, equals  # type: ignore[assignment]
    __str__ = __repr__


class _Hashed(JavaCollection):
    """Its keys come in the order of Java's hash table, on which an AI's choices may depend."""

    def __init__(self) -> None:
        self._items, self._buckets = {}, 16

    def toArray(self) -> list[Any]:
        return sorted(self._items, key=self._bucket_of)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.toArray())

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def _store(self, key: Any, value: Any) -> Any:
        old, self._items[key] = self._items.get(key), value
        if len(self._items) > self._buckets * 3 // 4:
            self._buckets *= 2
        return old

    def _bucket_of(self, key: Any) -> int:
        # Java hashes other objects by their address, so any order is right for them.
        code = key if isinstance(key, int) else 0
        for letter in key if isinstance(key, str) else ():
            code = 31 * code + ord(letter)
        code &= 0xFFFFFFFF
        return (code ^ code >> 16) % self._buckets


class HashSet(_Hashed):
    """java.util.HashSet"""

    def __init__(self, items: Any = ()) -> None:
        super().__init__()
        self.addAll(items)

    def add(self, item: Any) -> None:
        self._store(item, None)

    def addAll(self, items: Any) -> bool:
        before = len(self)
        for item in items_of(items):
            self.add(item)
        return len(self) > before

    def remove(self, item: Any) -> None:
        del self._items[item]

    discard = remove


class HashMap(_Hashed, MutableMapping[Any, Any]):
    """java.util.HashMap. A missing key gives None, even in brackets."""

    def __init__(self, pairs: Any = ()) -> None:
        super().__init__()
        self.update(() if isinstance(pairs, int) else pairs)

    def getOrDefault(self, key: Any, default: Any) -> Any:
        return self._items.get(key, default)

    def remove(self, key: Any) -> Any:
        return self._items.pop(key, None)

    def keySet(self) -> HashSet:
        keys = HashSet()
        keys._items, keys._buckets = self._items.copy(), self._buckets
        return keys

    def __getitem__(self, key: Any) -> Any:
        return self._items.get(key)

    put = __setitem__ = _Hashed._store
    containsKey, putAll = JavaCollection.contains, MutableMapping.update
    __delitem__ = remove
    toString = refusing("HashMap.toString")
