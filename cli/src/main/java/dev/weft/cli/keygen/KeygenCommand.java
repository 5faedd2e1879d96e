package dev.weft.cli.keygen;

import dev.weft.cli.CommandException;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FileErrors;
import dev.weft.fabric.Text;
import dev.weft.protocol.tls.PemFile;
import dev.weft.server.keys.Authority;
import dev.weft.server.keys.KeyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Decides which certificates to make, and refuses before it writes if one of them is there already. */
@Command(name = "keygen", description = "Make a CA with broker and client certificates, ready for --tls-dir DIR.")
public final class KeygenCommand implements Runnable {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.@-]{0,63}");
    private static final int MAX_CLIENTS = 1000;
    private static final int MAX_HOSTS = 64;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Parameters(paramLabel = "DIR", description = "Where the files go. A CA that is there is never replaced.")
    private Path directory = Path.of("");

    @Option(
            names = "--client",
            paramLabel = "NAME",
            description = "Add an identity, with a directory of its own: DIR/clients/NAME. Repeatable.")
    private List<String> clients = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "NAME_OR_IP",
            description =
                    "Put a host in the broker's certificate, for NATS clients. Repeatable. --renew keeps the hosts, unless this names others.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = "--renew",
            description =
                    "Replace the certificates of the named clients, or else the broker's and the default client's.")
    private boolean renew;

    @Option(names = "--days", paramLabel = "N", description = "How long they are valid. Default: 730.")
    private int days = 730;

    /** A certificate to make, and the name of its two files. */
    private record Order(Path directory, String files, String name, boolean broker) {}

    @Override
    public void run() {
        requireSoundOptions();
        boolean hasAuthority = hasPair(directory, "ca");
        if (renew && !hasAuthority) {
            throw CommandException.failure("There is no CA in " + quoted(directory)
                    + " to renew with. Check the directory, or leave --renew out.");
        }
        if (hasAuthority && !hosts.isEmpty() && !(renew && clients.isEmpty())) {
            throw CommandException.failure("--host is for the broker's certificate, and " + quoted(directory)
                    + " has a CA already. Give it with --renew, and without --client.");
        }
        if (hasAuthority && !renew && clients.isEmpty()) {
            throw CommandException.failure(quoted(directory)
                    + " has a CA, which is never replaced. Add --client NAME or --renew, or choose another directory.");
        }
        List<Order> orders = orders(!hasAuthority || clients.isEmpty());
        for (Order order : orders) {
            if (!renew && hasPair(order.directory(), order.files())) {
                throw CommandException.failure(quoted(order.directory()) + " has a certificate for "
                        + Text.quoted(order.name()) + " already. "
                        + (hasAuthority ? "Add --renew to replace it." : "Choose another directory."));
            }
        }
        try {
            Authority authority = hasAuthority ? Authority.read(directory) : createAuthority();
            for (Order order : orders) {
                fill(order, authority);
            }
        } catch (IOException e) {
            throw CommandException.failure(
                    "Cannot write in " + quoted(directory) + " (" + FileErrors.cause(e)
                            + "). Choose a directory that you may write in.",
                    e);
        } catch (GeneralSecurityException e) {
            throw CommandException.failure(
                    "Cannot make a certificate (" + e + "). Check this JVM's security settings.", e);
        }
    }

    private void requireSoundOptions() {
        if (days < 1 || days > Authority.DAYS) {
            throw CommandException.usage("--days is " + days + ". Set it from 1 to " + Authority.DAYS + ".");
        }
        if (clients.size() > MAX_CLIENTS) {
            throw CommandException.usage("There are " + clients.size() + " clients. Name " + MAX_CLIENTS + " at most.");
        }
        if (hosts.size() > MAX_HOSTS) {
            throw CommandException.usage("There are " + hosts.size() + " hosts. Name " + MAX_HOSTS
                    + " at most, or a domain like '*.example.com'.");
        }
        for (String host : hosts) {
            if (!Authority.isHost(host)) {
                throw CommandException.usage(
                        Text.quoted(host)
                                + " is no host. Write a DNS name in ASCII or an IP address, with no port, like broker.example or 10.0.0.1.");
            }
        }
        for (String client : clients) {
            if (!NAME.matcher(client).matches()) {
                throw CommandException.usage(
                        "The name " + Text.quoted(client)
                                + " cannot be used. Choose up to 64 ASCII letters, digits and . _ @ -, with a letter or digit first.");
            }
        }
    }

    private List<Order> orders(boolean withDefaults) {
        var orders = new ArrayList<Order>();
        if (withDefaults) {
            orders.add(new Order(directory, "broker", "broker", true));
            orders.add(new Order(directory, "client", "client", false));
        }
        clients.stream()
                .distinct()
                .forEach(name -> orders.add(new Order(directory.resolve("clients", name), "tls", name, false)));
        return orders;
    }

    private Authority createAuthority() throws GeneralSecurityException, IOException {
        Authority authority = Authority.create();
        Files.createDirectories(directory);
        KeyFiles.writePair(directory, "ca", authority.own(), false);
        tell("Made a CA. Whoever has " + quoted(directory.resolve("ca.key")) + " can join, so copy it nowhere.");
        return authority;
    }

    private void fill(Order order, Authority authority) throws GeneralSecurityException, IOException {
        List<String> named = order.broker() ? brokersHosts() : List.of();
        Authority.Issued issued = authority.issue(order.name(), order.broker(), days, named.toArray(String[]::new));
        if (!order.directory().equals(directory)) {
            Files.createDirectories(order.directory());
            KeyFiles.copyPublic(directory.resolve("ca.crt"), order.directory().resolve("ca.crt"));
        }
        KeyFiles.writePair(order.directory(), order.files(), issued, renew);
        tell("Made " + quoted(order.directory().resolve(order.files() + ".crt")) + " and its key, valid until "
                + issued.certificate().getNotAfter().toInstant()
                + (named.isEmpty() ? "" : ", for " + String.join(", ", named)) + ".");
    }

    private List<String> brokersHosts() throws GeneralSecurityException {
        Path old = directory.resolve("broker.crt");
        if (!hosts.isEmpty() || !Files.exists(old)) {
            return hosts;
        }
        try {
            return Authority.hostsOf(PemFile.read(old).certificates().getFirst());
        } catch (FabricException e) {
            tell("The hosts of " + quoted(old) + " cannot be read. If it had any, renew it again with --host.");
            return List.of();
        }
    }

    private void tell(String line) {
        spec.commandLine().getErr().println(line);
    }

    /** Whether either file is there. */
    private static boolean hasPair(Path directory, String name) {
        return Stream.of(".crt", ".key")
                .anyMatch(ending -> Files.exists(directory.resolve(name + ending), LinkOption.NOFOLLOW_LINKS));
    }

    private static String quoted(Path path) {
        return Text.quoted(path.toString());
    }
}
