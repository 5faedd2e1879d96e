package dev.weft.broker.internal;

import java.util.ArrayList;
import java.util.List;

/** The outlets where messages wait. The others cost a cycle nothing. */
final class Backlog {
    private final List<Outlet> waiting = new ArrayList<>();
    private final List<Outlet> served = new ArrayList<>();

    void add(Outlet outlet) {
        if (!outlet.listed) {
            outlet.listed = true;
            waiting.add(outlet);
        }
    }

    List<Outlet> outlets() {
        return waiting;
    }

    /** Drains each outlet. One that was served goes to the back, so that outlets which share a session take turns. */
    int drain() {
        int work = 0;
        int kept = 0;
        for (int i = 0; i < waiting.size(); i++) {
            Outlet outlet = waiting.get(i);
            int done = outlet.drain();
            work += done;
            if (outlet.isEmpty()) {
                outlet.listed = false;
            } else if (done > 0) {
                served.add(outlet);
            } else {
                waiting.set(kept++, outlet);
            }
        }
        for (int i = 0; i < served.size(); i++) {
            waiting.set(kept++, served.get(i));
        }
        served.clear();
        while (waiting.size() > kept) {
            waiting.remove(waiting.size() - 1);
        }
        return work;
    }

    void tick() {
        waiting.forEach(Outlet::tick);
    }
}
