package dev.weft.spring.internal;

import dev.weft.client.Payload;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.codec.Codecs;
import dev.weft.fabric.Text;
import dev.weft.spring.WeftErrorHandler;
import dev.weft.spring.WeftListener;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.validation.Validator;

/** Makes a container of each annotated method. It goes by the beans' types, so that lazy beans are found too. */
public final class ListenerFinder {
    private static final Log LOG = LogFactory.getLog(WeftListener.class);

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Codecs codecs;
    private final ObjectProvider<WeftErrorHandler> errors;
    private final HeaderReaders headers;
    private final PayloadReaders payloads;
    private final Weft weft;
    private final Duration closeTimeout;
    private final DeclaredStreams declared;

    /** The error handler is looked up late, since it may pause listeners. */
    public ListenerFinder(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            Codecs codecs,
            ObjectProvider<WeftErrorHandler> errors,
            Weft weft,
            Duration closeTimeout,
            DeclaredStreams declared) {
        this.weft = weft;
        this.closeTimeout = closeTimeout;
        this.declared = declared;
        this.beans = beans;
        this.environment = environment;
        this.codecs = codecs;
        this.errors = errors;
        headers = new HeaderReaders(beans);
        payloads = new PayloadReaders(codecs, beans.getBeanProvider(Validator.class));
    }

    List<Container> find() {
        var containers = new ArrayList<Container>();
        for (String bean : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(bean) ? null : typeOf(bean);
            if (type != null) {
                annotatedIn(type)
                        .forEach((method, annotation) -> containers.add(contain(bean, type, method, annotation)));
            }
        }
        return List.copyOf(containers);
    }

    private @Nullable Class<?> typeOf(String name) {
        Object bean = beans.containsSingleton(name) ? beans.getSingleton(name) : null;
        Class<?> type = bean == null || bean instanceof FactoryBean
                ? AutoProxyUtils.determineTargetClass(beans, name)
                : AopProxyUtils.ultimateTargetClass(bean);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    public static Map<Method, WeftListener> annotatedIn(Class<?> type) {
        // Spring's own classes have no listeners, and some have methods whose types are not on the class path.
        if (type.getName().startsWith("org.springframework.")
                || !AnnotationUtils.isCandidateClass(type, WeftListener.class)) {
            return Map.of();
        }
        MethodIntrospector.MetadataLookup<WeftListener> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, WeftListener.class);
        try {
            return MethodIntrospector.selectMethods(type, lookup);
        } catch (IllegalStateException | LinkageError e) {
            LOG.warn("Cannot look for listeners in " + type.getName() + ": " + e);
            return Map.of();
        }
    }

    private Container contain(String bean, Class<?> type, Method method, WeftListener annotation) {
        String name = type.getName() + "." + method.getName();
        try {
            String id = ListenerTerms.idOf(annotation, environment);
            var failures = new Failures(id.isEmpty() ? name : id, errors.getObject());
            var signature = new Signature(
                    beans.getBean(bean),
                    type,
                    beans.containsBeanDefinition(bean)
                            ? beans.getMergedBeanDefinition(bean).getResolvableType()
                            : ResolvableType.NONE,
                    method);
            var terms = ListenerTerms.of(annotation, signature, environment);
            var container = new Container(
                    failures, factory(signature, terms, failures), terms.isBroadcast(), terms.startsPaused());
            LOG.info(failures.listener() + " " + describe(terms, signature)
                    + (terms.startsPaused() ? ", once it is resumed" : ""));
            return container;
        } catch (IllegalArgumentException | WeftException e) {
            throw new DeclarationException("The listener " + name + " cannot be used. " + e.getMessage(), e);
        }
    }

    private Supplier<List<Listener>> factory(Signature signature, ListenerTerms terms, Failures failures) {
        DurableTerms durable = terms.durable();
        var arguments =
                new Arguments(signature, terms.template(), durable != null && durable.batch() > 0, headers, payloads);
        if (signature.takesFlux()) {
            return () -> List.of(new FluxListener(weft, terms, signature, arguments, closeTimeout, failures));
        }
        if (durable != null) {
            return () -> List.of(
                    new DurableListener(weft, durable, terms.concurrency(), declared, signature, arguments, failures));
        }
        Function<Object, Payload> encoder = Replies.encoder(signature, codecs);
        return () -> {
            var calls = new Calls(signature, arguments, encoder, terms, failures);
            if (signature.replies()) {
                return List.of(new RequestListener(weft, terms, calls, failures));
            }
            // The broker keeps a key's order for each member, so each of a keyed listener's calls is a member.
            Duration grace = signature.isReactive() ? closeTimeout : null;
            return Stream.<Listener>generate(() -> new MessageListener(weft, terms, calls, grace, failures))
                    .limit(terms.members())
                    .toList();
        };
    }

    /** A method that happens to return a value, like what a repository saved, gets no publications, and nothing fails. */
    private static String describe(ListenerTerms terms, Signature signature) {
        String pattern = Text.quoted(terms.template().pattern());
        if (signature.replies()) {
            return "answers requests to " + pattern + ", and gets no publications, since it returns a reply";
        }
        DurableTerms durable = terms.durable();
        if (durable != null) {
            return "gets " + pattern + " from the stream " + durable.stream() + ", as the consumer "
                    + durable.options().name();
        }
        return terms.options()
                .groupName()
                .map(group -> "gets publications to " + pattern + ", in the group " + Text.quoted(group))
                .orElse("gets all publications to " + pattern);
    }
}
