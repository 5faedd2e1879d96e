package dev.weft.fabric.openmx.api;

import org.jspecify.annotations.Nullable;

/** Requests in order, linked through themselves so that nothing is allocated. A request is in one list at most. */
final class RequestList {
    private @Nullable MxRequest first;
    private @Nullable MxRequest last;

    @Nullable
    MxRequest first() {
        return first;
    }

    boolean isEmpty() {
        return first == null;
    }

    /** Moves a request here from any list that has it. */
    void add(MxRequest request) {
        if (request.list != null) {
            request.list.remove(request);
        }
        request.list = this;
        request.previous = last;
        if (last == null) {
            first = request;
        } else {
            last.next = request;
        }
        last = request;
    }

    void remove(MxRequest request) {
        if (request.previous == null) {
            first = request.next;
        } else {
            request.previous.next = request.next;
        }
        if (request.next == null) {
            last = request.previous;
        } else {
            request.next.previous = request.previous;
        }
        request.list = null;
        request.previous = null;
        request.next = null;
    }

    /** Returns how many there were. */
    int failAll(String reason) {
        int count = 0;
        for (MxRequest request = first; request != null; request = first) {
            request.fail(reason);
            count++;
        }
        return count;
    }
}
