package dev.weft.broker.internal;

import dev.weft.protocol.Subjects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the values whose patterns match a subject, without allocating. Patterns and subjects must be valid. */
final class SubjectTrie<T extends SubjectTrie.Value> {
    private static final Token ANY_TOKEN = new Token().at(new byte[] {Subjects.ANY_TOKEN}, 0, 1);
    private static final Token ANY_REST = new Token().at(new byte[] {Subjects.ANY_REST}, 0, 1);

    private final Node<T> root = new Node<>();
    private final Token probe = new Token();

    /** Knows its place among the values of its pattern, so that removing one of very many costs no search. */
    static class Value {
        private int index;
    }

    private static final class Node<T> {
        final List<T> values = new ArrayList<>(1);
        final Map<Token, Node<T>> children = new HashMap<>();
        // The wildcard children again, to spare a match two look-ups at each level.
        @Nullable
        Node<T> anyToken;

        @Nullable
        Node<T> anyRest;

        void childrenChanged() {
            anyToken = children.get(ANY_TOKEN);
            anyRest = children.get(ANY_REST);
        }
    }

    /** A range of bytes as a map key. It is comparable so that colliding tokens cost a tree and not a list. */
    private static final class Token implements Comparable<Token> {
        private byte[] bytes = {};
        private int start;
        private int end;

        Token at(byte[] name, int from, int to) {
            bytes = name;
            start = from;
            end = to;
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

    /** The pattern's bytes are kept, and must not change. */
    void add(byte[] pattern, T value) {
        Node<T> node = root;
        for (int start = 0; start < pattern.length; ) {
            int end = Subjects.tokenEnd(pattern, start, pattern.length);
            Node<T> child = node.children.computeIfAbsent(new Token().at(pattern, start, end), token -> new Node<>());
            node.childrenChanged();
            node = child;
            start = end + 1;
        }
        ((Value) value).index = node.values.size();
        node.values.add(value);
    }

    /** The value must be there. */
    void remove(byte[] pattern, T value) {
        remove(root, pattern, 0, value);
    }

    boolean isEmpty() {
        return root.children.isEmpty();
    }

    /** Passes on each value whose pattern matches the first {@code length} bytes of the subject, the most specific first. */
    void match(byte[] subject, int length, Consumer<T> matches) {
        match(root, subject, 0, length, matches);
    }

    private void match(Node<T> node, byte[] subject, int start, int length, Consumer<T> matches) {
        if (start > length) {
            passOn(node, matches);
            return;
        }
        int end = Subjects.tokenEnd(subject, start, length);
        Node<T> exact = node.children.get(probe.at(subject, start, end));
        if (exact != null) {
            match(exact, subject, end + 1, length, matches);
        }
        if (node.anyToken != null) {
            match(node.anyToken, subject, end + 1, length, matches);
        }
        if (node.anyRest != null) {
            passOn(node.anyRest, matches);
        }
    }

    private void passOn(Node<T> node, Consumer<T> matches) {
        for (int i = 0; i < node.values.size(); i++) {
            matches.accept(node.values.get(i));
        }
    }

    private void remove(Node<T> node, byte[] pattern, int start, T value) {
        if (start > pattern.length) {
            T last = node.values.remove(node.values.size() - 1);
            int index = ((Value) value).index;
            if (index < node.values.size()) {
                node.values.set(index, last);
                ((Value) last).index = index;
            }
            return;
        }
        int end = Subjects.tokenEnd(pattern, start, pattern.length);
        var token = new Token().at(pattern, start, end);
        Node<T> child = node.children.get(token);
        if (child != null) {
            remove(child, pattern, end + 1, value);
            if (child.values.isEmpty() && child.children.isEmpty()) {
                node.children.remove(token);
                node.childrenChanged();
            }
        }
    }
}
