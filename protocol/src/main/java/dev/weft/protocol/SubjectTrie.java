package dev.weft.protocol;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values whose patterns match a subject, without allocating. Patterns and subjects must be valid.
 *
 * <p>A node stands for all the tokens up to the next fork, so a pattern costs at most two nodes however long it is.
 */
public final class SubjectTrie<T extends SubjectTrie.Value> {
    private final Node<T> root = new Node<>(new byte[0], 0, -1);
    private final Token probe = new Token();

    /** Knows its place among the values of its pattern, so that removing one of very many costs no search. */
    public static class Value {
        private int index;
    }

    /** A range of bytes as a map key. It is comparable so that colliding tokens cost a tree and not a list. */
    private static final class Token implements Comparable<Token> {
        private byte[] bytes = {};
        private int start;
        private int end;

        Token at(byte[] name, int from, int length) {
            bytes = name;
            start = from;
            end = Subjects.tokenEnd(name, from, length);
            return this;
        }

        @Override
        public int hashCode() {
            int hash = 0;
            for (int i = start; i < end; i++) {
                hash = 31 * hash + bytes[i];
            }
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Token token
                    && Arrays.equals(bytes, start, end, token.bytes, token.start, token.end);
        }

        @Override
        public int compareTo(Token other) {
            return Arrays.compare(bytes, start, end, other.bytes, other.start, other.end);
        }
    }

    /** Its tokens are those of {@code path} from {@code start} to {@code end}, and its ancestors' come before them. */
    private static final class Node<T> {
        final byte[] path;
        final int end;
        int start;

        // Most patterns have one value and no children, and each object more on the way is a cache miss.
        @Nullable
        T first;

        @Nullable
        List<T> others;

        @Nullable
        Map<Token, Node<T>> literals;

        @Nullable
        Node<T> anyToken;

        @Nullable
        Node<T> anyRest;

        Node(byte[] path, int start, int end) {
            this.path = path;
            this.start = start;
            this.end = end;
        }

        /** The child that begins with the pattern's next token. */
        @Nullable
        Node<T> child(byte[] pattern, Token probe) {
            return switch (pattern[end + 1]) {
                case Subjects.ANY_TOKEN -> anyToken;
                case Subjects.ANY_REST -> anyRest;
                default -> literals == null ? null : literals.get(probe.at(pattern, end + 1, pattern.length));
            };
        }

        /** Adds, replaces or removes the child that begins with the pattern's next token. */
        void setChild(byte[] pattern, @Nullable Node<T> child) {
            if (child != null) {
                child.start = end + 1;
            }
            switch (pattern[end + 1]) {
                case Subjects.ANY_TOKEN -> anyToken = child;
                case Subjects.ANY_REST -> anyRest = child;
                default -> {
                    Map<Token, Node<T>> map = literals == null ? new HashMap<>(2) : literals;
                    map.compute(new Token().at(pattern, end + 1, pattern.length), (token, old) -> child);
                    literals = map.isEmpty() ? null : map;
                }
            }
        }

        int children() {
            return (literals == null ? 0 : literals.size()) + (anyToken == null ? 0 : 1) + (anyRest == null ? 0 : 1);
        }

        @Nullable
        Node<T> anyChild() {
            if (literals != null) {
                return literals.values().iterator().next();
            }
            return anyToken == null ? anyRest : anyToken;
        }

        /** Where the last token that it shares with the pattern ends. They share its first. */
        int sharedEnd(byte[] pattern) {
            int shared = Subjects.tokenEnd(path, start, end);
            while (shared < end && shared < pattern.length) {
                int next = Subjects.tokenEnd(path, shared + 1, end);
                if (!Arrays.equals(
                        path, shared, next, pattern, shared, Subjects.tokenEnd(pattern, shared + 1, pattern.length))) {
                    break;
                }
                shared = next;
            }
            return shared;
        }
    }

    /** The pattern's bytes are kept, and must not change. */
    public void add(byte[] pattern, T value) {
        Node<T> node = root;
        while (node.end < pattern.length) {
            Node<T> child = node.child(pattern, probe);
            int end = child == null ? pattern.length : child.sharedEnd(pattern);
            if (child == null || end < child.end) {
                var fork = new Node<T>(pattern, node.end + 1, end);
                node.setChild(pattern, fork);
                if (child != null) {
                    fork.setChild(child.path, child);
                }
                child = fork;
            }
            node = child;
        }
        if (node.first == null) {
            node.first = value;
            return;
        }
        if (node.others == null) {
            node.others = new ArrayList<>(1);
        }
        ((Value) value).index = node.others.size();
        node.others.add(value);
    }

    /** The value must be there. */
    public void remove(byte[] pattern, T value) {
        remove(root, pattern, value);
    }

    /** One of the values of exactly this pattern. */
    @Nullable
    T find(byte[] pattern) {
        Node<T> node = root;
        while (node != null && node.end < pattern.length) {
            node = node.child(pattern, probe);
            node = node != null && node.sharedEnd(pattern) == node.end ? node : null;
        }
        return node == null ? null : node.first;
    }

    boolean isEmpty() {
        return root.children() == 0;
    }

    /** Passes on each value whose pattern matches the first {@code length} bytes of the subject, the most specific first. */
    public void match(byte[] subject, int length, Consumer<T> matches) {
        matchChildren(root, subject, 0, length, matches);
    }

    private void matchChildren(Node<T> node, byte[] subject, int start, int length, Consumer<T> matches) {
        Node<T> literal = node.literals == null ? null : node.literals.get(probe.at(subject, start, length));
        if (literal != null) {
            match(literal, subject, start, length, matches);
        }
        if (node.anyToken != null) {
            match(node.anyToken, subject, start, length, matches);
        }
        if (node.anyRest != null) {
            passOn(node.anyRest, matches);
        }
    }

    private void match(Node<T> node, byte[] subject, int start, int length, Consumer<T> matches) {
        int at = start;
        for (int i = node.start; i < node.end; i++) {
            byte wanted = node.path[i];
            if (at == length) {
                return;
            } else if (wanted == Subjects.ANY_REST) {
                at = length;
            } else if (wanted == Subjects.ANY_TOKEN) {
                at = Subjects.tokenEnd(subject, at, length);
            } else if (wanted != subject[at++]) {
                return;
            }
        }
        if (at == length) {
            passOn(node, matches);
        } else if (subject[at] == Subjects.SEPARATOR) {
            matchChildren(node, subject, at + 1, length, matches);
        }
    }

    private void passOn(Node<T> node, Consumer<T> matches) {
        if (node.first != null) {
            matches.accept(node.first);
        }
        for (int i = 0; node.others != null && i < node.others.size(); i++) {
            matches.accept(node.others.get(i));
        }
    }

    private void remove(Node<T> parent, byte[] pattern, T value) {
        Node<T> node = Objects.requireNonNull(parent.child(pattern, probe));
        if (node.end < pattern.length) {
            remove(node, pattern, value);
        } else {
            removeValue(node, value);
        }
        if (node.first == null && node.children() < 2) {
            parent.setChild(pattern, node.anyChild());
        }
    }

    private void removeValue(Node<T> node, T value) {
        List<T> others = node.others;
        if (others == null) {
            node.first = null;
            return;
        }
        T last = others.remove(others.size() - 1);
        if (value.equals(node.first)) {
            node.first = last;
        } else if (!value.equals(last)) {
            int index = ((Value) value).index;
            others.set(index, last);
            ((Value) last).index = index;
        }
        node.others = others.isEmpty() ? null : others;
    }
}
