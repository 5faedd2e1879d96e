package dev.weft.fabric;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.agrona.CloseHelper;

/** All the fabrics of one owner, chosen by URL scheme, opened on first use and polled as one. */
@Internal
public final class Fabrics implements Fabric {
    private static final int CLASS_FILE_VERSION_OFFSET = 6;
    private static final int CLASS_FILE_VERSION_OF_JAVA_0 = 44;

    private final Poller poller;
    private final Map<String, FabricProvider> providers = new TreeMap<>();
    private final Map<String, FabricCounters> counters = new TreeMap<>();
    private final Map<String, Fabric> openByScheme = new HashMap<>();
    private final List<Fabric> open = new ArrayList<>();

    /** The version of Java that an adapter on the class path needs and does not have, or zero. */
    private final int javaNeeded;

    public Fabrics(Iterable<? extends FabricProvider> providers) {
        this(providers, 0);
    }

    private Fabrics(Iterable<? extends FabricProvider> providers, int javaNeeded) {
        this.javaNeeded = javaNeeded;
        providers.forEach(this::add);
        poller = new Poller();
    }

    /** The adapters on the class path that this version of Java can run. */
    public static Fabrics installed() {
        return installed(UnaryOperator.identity());
    }

    /** Like {@link #installed()}, with a layer such as TLS over each adapter. */
    public static Fabrics installed(UnaryOperator<FabricProvider> layer) {
        requireAgronaAccess();
        var usable = new ArrayList<FabricProvider>();
        var found = ServiceLoader.load(FabricProvider.class, Fabrics.class.getClassLoader())
                .iterator();
        int javaNeeded = 0;
        while (true) {
            try {
                if (!found.hasNext()) {
                    return new Fabrics(usable, javaNeeded);
                }
                usable.add(layer.apply(found.next()));
            } catch (UnsupportedClassVersionError e) {
                javaNeeded = javaNeeded == 0 ? javaNeededByAdapters() : javaNeeded;
            }
        }
    }

    /** Whether this JVM was started with the flag that Agrona's buffers need. */
    public static boolean hasAgronaAccess() {
        return Object.class.getModule().isExported("jdk.internal.misc", CloseHelper.class.getModule());
    }

    /** Comes before the first Agrona buffer, which would fail with a linkage error that names no remedy. */
    public static void requireAgronaAccess() {
        if (!hasAgronaAccess()) {
            throw new FabricException("This JVM does not let Weft reach shared memory. Start it with"
                    + " --add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
        }
    }

    /** Before anybody has asked for the {@link #counters}. */
    public void add(FabricProvider provider) {
        providers.put(provider.capabilities().scheme(), provider);
        counters.put(provider.capabilities().scheme(), new FabricCounters());
    }

    public Poller poller() {
        return poller;
    }

    /** The counters of every adapter, open or not, by scheme. Safe from any thread. */
    public Map<String, FabricCounters> counters() {
        return Collections.unmodifiableMap(counters);
    }

    @Override
    public FabricUrl listen(FabricUrl url, FabricListener listener) {
        return fabricFor(url).listen(url, listener);
    }

    @Override
    public Link connect(FabricUrl url, LinkHandler handler) {
        return fabricFor(url).connect(url, handler);
    }

    @Override
    public void lookUp(FabricUrl url, FabricListener listener) {
        fabricFor(url).lookUp(url, listener);
    }

    /** Throws the {@link FabricException} that connecting would, if no adapter has the URL's scheme. */
    public void requireServed(FabricUrl url) {
        if (!providers.containsKey(url.scheme())) {
            throw unserved(url);
        }
    }

    /** Whether the URL is of an installed fabric whose addresses mean the same on every host. */
    public boolean isRouted(FabricUrl url) {
        return hasReach(url, Capabilities.Reach.ROUTED);
    }

    /** Whether the URL is of an installed fabric that never leaves this host. */
    public boolean isOnHost(FabricUrl url) {
        return hasReach(url, Capabilities.Reach.HOST);
    }

    private boolean hasReach(FabricUrl url, Capabilities.Reach reach) {
        FabricProvider provider = providers.get(url.scheme());
        return provider != null && provider.capabilities().reach() == reach;
    }

    @Override
    public int poll(long nowNs) {
        poller.dispatch(nowNs);
        int work = 0;
        for (int i = 0; i < open.size(); i++) {
            work += open.get(i).poll(nowNs);
        }
        return work;
    }

    @Override
    public long prepareToSleep(long nowNs) {
        long timeoutNs = Long.MAX_VALUE;
        for (int i = 0; i < open.size(); i++) {
            timeoutNs = Math.min(timeoutNs, open.get(i).prepareToSleep(nowNs));
        }
        return timeoutNs;
    }

    @Override
    public void onAwake() {
        for (int i = 0; i < open.size(); i++) {
            open.get(i).onAwake();
        }
    }

    @Override
    public void close() {
        var all = new ArrayList<AutoCloseable>(open);
        all.add(poller);
        open.clear();
        openByScheme.clear();
        CloseHelper.closeAll(all);
    }

    /** Reads the adapters' class files, since the JVM's error has the version only in its text. */
    private static int javaNeededByAdapters() {
        int needed = Runtime.version().feature() + 1;
        ClassLoader loader = Fabrics.class.getClassLoader();
        try {
            for (URL list :
                    Collections.list(loader.getResources("META-INF/services/" + FabricProvider.class.getName()))) {
                try (InputStream names = list.openStream()) {
                    for (String name : new String(names.readAllBytes(), StandardCharsets.UTF_8).split("\\s+", -1)) {
                        needed = Math.max(needed, javaNeededBy(loader, name));
                    }
                }
            }
        } catch (IOException e) {
            // Then all that is known is that it must be newer.
        }
        return needed;
    }

    private static int javaNeededBy(ClassLoader loader, String className) throws IOException {
        try (InputStream file = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
            if (file == null) {
                return 0;
            }
            file.skipNBytes(CLASS_FILE_VERSION_OFFSET);
            return new DataInputStream(file).readUnsignedShort() - CLASS_FILE_VERSION_OF_JAVA_0;
        }
    }

    private FabricException unserved(FabricUrl url) {
        String causeAndRemedy = javaNeeded == 0
                ? ". Put its adapter on the class path"
                : " on Java " + Runtime.version().feature() + ", and an adapter on the class path needs Java "
                        + javaNeeded + ". Run on that version";
        return new FabricException("No fabric serves " + Text.quoted(url.toString()) + causeAndRemedy
                + (providers.isEmpty()
                        ? ""
                        : ", or use a URL with one of these schemes: " + String.join(", ", providers.keySet()))
                + ".");
    }

    private Fabric fabricFor(FabricUrl url) {
        Fabric fabric = openByScheme.get(url.scheme());
        if (fabric == null) {
            FabricProvider provider = providers.get(url.scheme());
            FabricCounters fabricCounters = counters.get(url.scheme());
            if (provider == null || fabricCounters == null) {
                throw unserved(url);
            }
            fabric = provider.open(poller, fabricCounters);
            openByScheme.put(url.scheme(), fabric);
            open.add(fabric);
        }
        return fabric;
    }
}
