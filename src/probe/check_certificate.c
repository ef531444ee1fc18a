/* Checks of when a certificate ends. Nothing but that date and its name is used, so a PEM file may
 * be read although it is named like a secret and may hold a key. */
#include "base/clock.h"
#include "probe/check_kinds.h"
#include "probe/get.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <time.h>

#define FILE_ENDINGS ".pem\n.crt\n.cer\n.cert\n.der\n"

/* The first certificate in PEM text, which is the server's own, or the one in DER. */
static X509 *parse_certificate(struct span bytes)
{
    BIO *stream = memory_or_abort(BIO_new_mem_buf(bytes.data, (int)bytes.length));
    X509 *certificate = PEM_read_bio_X509(stream, NULL, NULL, "");
    const unsigned char *der = (const unsigned char *)bytes.data;

    BIO_free(stream);
    if (!certificate)
        certificate = d2i_X509(NULL, &der, (long)bytes.length);
    ERR_clear_error();
    return certificate;
}

static struct error *judge_certificate(struct check_run *run, struct span bytes)
{
    X509 *certificate = parse_certificate(bytes);
    struct tm date;
    bool is_read = certificate && ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &date) == 1;
    char owner[256] = "";

    if (certificate)
        X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, owner,
                                  sizeof owner);
    X509_free(certificate);
    if (!is_read)
        return probe_fail("%s holds no certificate", run->check.target);

    int64_t end = timegm(&date), left = end - run->world->now;

    run->exhibit.place = arena_printf(run->arena, "%s %s", run->exhibit.place,
                                      text_valid(run->arena, span_of(owner)));
    /* That it has ended is news again, though it was known to be near its end. */
    return judge_outcome(run, (double)left >= run->check.least,
                         arena_printf(run->arena, "%s %s", left < 0 ? "expired on" : "expires on",
                                      clock_format_day(run->arena, clock_day(end))));
}

static struct error *run_on_host(struct check_run *run, struct prober *prober)
{
    const char *target = run->check.target;
    struct http_request request = {.url = target, .wants_certificate = true};
    struct http_response response;

    if (!strstr(target, "://"))
        request.url = arena_printf(run->arena, "https://%s", target);

    struct error *err =
        get_listed_twice(&response, run->arena, prober, request, run->claim.has_passed_here);

    run->result.host = get_host_of(run->arena, prober, request.url);
    run->result.pointer = request.url;
    if (err && response.refused && run->claim.has_passed_here) {
        error_free(err);
        return judge_outcome(run, false, "the connection is refused");
    }
    return err ? err : judge_certificate(run, span_of(text_or(response.certificate, "")));
}

static bool names_host(const char *target)
{
    if (strstr(target, "://"))
        return true;
    return !strchr(target, '/') && !text_listed(FILE_ENDINGS, text_or(strrchr(target, '.'), "-"));
}

struct error *run_certificate(struct check_run *run, struct prober *prober)
{
    struct place file;
    struct span bytes;
    struct error *err;

    if (names_host(run->check.target))
        return run_on_host(run, prober);
    if ((err = place_find(&file, run->arena, run->world, run->check.root, run->check.target)))
        return err;
    run_in_file(run, &file);
    if (!file.exists)
        return judge_outcome(run, false, "missing");
    if ((err = file_read(&bytes, run->arena, file.absolute, MIB)))
        return err;
    return judge_certificate(run, bytes);
}
