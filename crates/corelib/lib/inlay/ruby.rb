# The `RUBY_` constants, under a name of their own.
module Ruby
  %w[COPYRIGHT DESCRIPTION ENGINE ENGINE_VERSION PATCHLEVEL PLATFORM RELEASE_DATE REVISION VERSION].each do |name|
    const_set(name, Object.const_get("RUBY_#{name}"))
  end
end
