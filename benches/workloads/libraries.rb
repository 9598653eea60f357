# The built-in libraries.
%w[bigdecimal bigdecimal/util cgi/escape date digest json stringio strscan time yaml zlib].each { require it }

price = BigDecimal("19.99")
each_call "BigDecimal",
          "from text" => ->(i) { BigDecimal("#{i}.25") },
          "from a float" => ->(i) { (i / 8.0).to_d },
          "+ and -" => ->(i) { price + price - i },
          "*" => ->(i) { price * price * i },
          "/" => ->(i) { (price / i).round(4) },
          "comparison" => ->(i) { price < i || price == price },
          "round and floor" => ->(_) { [price.round(1), price.floor, price.round(1, :half_even)] },
          "to_s and to_f" => ->(_) { [price.to_s, price.to_s("F"), price.to_f, price.to_i] }

day = Date.new(2020, 1, 31)
moment = DateTime.new(2020, 1, 31, 4, 5, 6)
each_call "Date",
          "new" => ->(i) { Date.new(2000 + (i % 30), 1 + (i % 12), 5) },
          "+ and -" => ->(i) { ((day + i) - day).to_i },
          ">>" => ->(i) { day >> i },
          "fields" => ->(i) { (day + i).then { [it.year, it.wday, it.yday, it.cweek, it.sunday?] } },
          "comparison" => ->(i) { (day + i).then { it > day && it != day && it.hash.class } },
          "valid_date?" => ->(i) { Date.valid_date?(2021, 2, i % 31) },
          "to_s" => ->(i) { (day + i).to_s },
          "strftime" => ->(i) { (day + i).strftime("%d %B %Y") },
          "parse of ISO 8601" => ->(_) { Date.parse("2020-03-04") },
          "parse of words" => ->(_) { Date.parse("4th March 2020") },
          "iso8601" => ->(_) { Date.iso8601("2020-03-04") },
          "strptime" => ->(_) { Date.strptime("04/03/2020", "%d/%m/%Y") },
          "to_time and to_date" => ->(i) { (day + i).to_time.to_date },
          "DateTime.new" => ->(i) { DateTime.new(2020, 1, 31, 4, i % 60, 6) },
          "DateTime#+" => ->(i) { (moment + Rational(i, 24)).iso8601 },
          "DateTime.parse" => ->(_) { DateTime.parse("2020-03-04T05:06:07+01:00") },
          "Time.parse" => ->(_) { Time.parse("2020-03-04 05:06:07 UTC") },
          "Time.iso8601" => ->(_) { Time.iso8601("2020-03-04T05:06:07.123Z") },
          "Time.strptime" => ->(_) { Time.strptime("04/Mar/2020:05:06:07 +0100", "%d/%b/%Y:%H:%M:%S %z") },
          "Time.httpdate" => ->(_) { Time.httpdate("Wed, 04 Mar 2020 05:06:07 GMT").httpdate }

records = ->(size) { Array.new(size / 4) { { "id" => it, "name" => "é item #{it}", "tags" => [1.5, nil] } } }
on "Records", records,
   "JSON.generate" => ->(a) { JSON.generate(a) },
   "JSON.pretty_generate" => ->(a) { JSON.pretty_generate(a) },
   "to_yaml" => ->(a) { a.to_yaml },
   "Marshal" => ->(a) { Marshal.load(Marshal.dump(a)) }
on "Records", ->(size) { JSON.generate(records[size]) },
   "JSON.parse" => ->(s) { JSON.parse(s, symbolize_names: true) },
   "YAML.safe_load" => ->(s) { YAML.safe_load(s) }

on "Text", ->(size) { Array.new(size) { "<b>item #{it}</b>\n" }.join },
   "StringIO#gets" => ->(s) { StringIO.new(s).each_line.count },
   "StringIO#getc" => ->(s) { StringIO.new(s).then { |io| nil while io.getc } },
   "StringIO#<<" => ->(s) { s.each_line.with_object(StringIO.new) { |line, io| io << line }.string },
   "StringScanner" => ->(s) { StringScanner.new(s).then { it.scan(/\w+/) || it.skip(/\s+/) || it.getch until it.eos? } },
   "escapeHTML" => ->(s) { CGI.unescapeHTML(CGI.escapeHTML(s)) },
   "escape" => ->(s) { CGI.unescape(CGI.escape(s)) },
   "MD5" => ->(s) { Digest::MD5.hexdigest(s) },
   "SHA256" => ->(s) { Digest::SHA256.hexdigest(s) },
   "crc32" => ->(s) { Zlib.crc32(s) },
   "deflate" => ->(s) { Zlib.inflate(Zlib.deflate(s)) }

each_call "BigDecimal",
          "divmod" => ->(i) { (price * i).divmod(7) },
          "power" => ->(i) { price**(i % 9) },
          "sqrt" => ->(i) { (price + i).sqrt(10).round(8) if i % 10 == 0 },
          "hash and Marshal" => ->(_) { price.hash && Marshal.load(Marshal.dump(price)) }

on "Dates", ->(size) { day..(day + size) },
   "each" => ->(range) { range.count(&:monday?) },
   "step" => ->(range) { range.begin.step(range.end, 2).map(&:day) },
   "sort and uniq" => ->(range) { range.to_a.reverse.sort.uniq.size },
   "group_by" => ->(range) { range.group_by { [it.year, it.month] }.size }
